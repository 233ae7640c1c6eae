//! A sentence as the server's page receives it.

use super::conllu_output;
use crate::corpus::Sentence;
use crate::corpus::draw::text::visible;
use crate::corpus::draw::{page, svg};

impl Sentence {
    /// One line of JSON with all that the page needs to show the sentence and to download it.
    pub(crate) fn to_page_record(&self) -> String {
        let svg::Picture { shapes, width, height } = svg::draw(self);
        let record = serde_json::json!({
            "id": visible(self.comment("sent_id").unwrap_or_default()),
            "text": visible(&self.text()),
            "direction": page::direction(self),
            "conllu": conllu_output::text(self),
            "shapes": shapes,
            "width": width,
            "height": height,
        });
        format!("{record}\n")
    }
}
