//! A sentence as the server's page receives it.

use super::{bidi, svg, visible};
use crate::corpus::{OutputFormat, Sentence};

impl Sentence {
    /// One line of JSON with all that the page needs to show the sentence and to download it.
    pub(crate) fn to_page_record(&self) -> String {
        let svg::Picture { shapes, width, height } = svg::draw(self);
        let record = serde_json::json!({
            "id": visible(self.comment("sent_id").unwrap_or_default()),
            "text": visible(&self.text()),
            "direction": if bidi::runs_right_to_left(self) { "rtl" } else { "ltr" },
            "conllu": OutputFormat::Conllu.render(self).as_str(),
            "shapes": shapes,
            "width": width,
            "height": height,
        });
        format!("{record}\n")
    }
}
