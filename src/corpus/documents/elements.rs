//! What the elements of HTML, TEI and other XML mean for the text around them.

/// What an element does to the text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// It starts a document.
    Document,
    /// It is a block that usually holds other blocks.
    Division,
    /// It is a block of running text.
    Paragraph,
    /// It changes nothing, so a word can go on into it and out of it.
    Inline,
    /// It is inline if its parent has text of its own, and a block otherwise.
    Unknown,
    /// It is inline, but two in a row hold two words.
    Item,
    /// It is inline, and no word goes on into it or out of it.
    Apart,
    /// It is one of the readings that an edition offers. The first preferred one is read, or else the first.
    Variant { is_preferred: bool },
    /// It stands for a space.
    Space,
    /// It ends a line.
    LineBreak,
    /// It starts and ends a line of verse.
    Verse,
    /// It joins the parts of a word, whatever spaces stand around it.
    Join,
    /// Its text is a block of its own. If it interrupts another block, it follows that.
    Note,
    /// Its content is left out.
    Hidden,
    /// Its content is left out, and it parts two words.
    Object,
    /// Its content is left out, and it ends a block.
    HiddenBlock,
}

impl Role {
    pub(super) fn is_block(self) -> bool {
        matches!(self, Self::Document | Self::Division | Self::Paragraph | Self::HiddenBlock)
    }

    pub(super) fn is_hidden(self) -> bool {
        matches!(self, Self::Hidden | Self::Object | Self::HiddenBlock)
    }

    pub(super) fn is_inline(self) -> bool {
        matches!(self, Self::Inline | Self::Item | Self::Apart)
    }
}

/// The role of an element of HTML, after the Rendering section of the HTML Standard.
pub(super) fn of_html(name: &str) -> Role {
    match name {
        "p" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "li" | "dt" | "dd" | "td" | "th"
        | "caption" | "figcaption" | "legend" | "summary" | "address" => Role::Paragraph,
        "html" | "body" | "article" | "aside" | "blockquote" | "center" | "details" | "dialog"
        | "dir" | "div" | "dl" | "fieldset" | "figure" | "footer" | "form" | "header"
        | "hgroup" | "hr" | "main" | "menu" | "nav" | "ol" | "search" | "section" | "table"
        | "tbody" | "tfoot" | "thead" | "tr" | "ul" => Role::Division,
        "pre" | "xmp" | "listing" | "textarea" | "select" => Role::HiddenBlock,
        "title" | "script" | "style" | "template" | "noscript" | "noembed" | "noframes"
        | "datalist" | "rt" | "rp" => Role::Hidden,
        "img" | "iframe" | "svg" | "math" | "audio" | "video" | "canvas" => Role::Object,
        "a" => Role::Item,
        "button" | "label" => Role::Apart,
        "br" => Role::LineBreak,
        "input" => Role::Space,
        _ => Role::Inline,
    }
}

/// Whether the children of this element of TEI are readings of the same words.
pub(super) fn has_readings(name: &str) -> bool {
    matches!(name, "choice" | "app" | "rdgGrp")
}

/// The role of an element of TEI P5. Of the readings that an edition offers, the edited one is preferred.
pub(super) fn of_tei(name: &str, parent: &str) -> Role {
    match name {
        "TEI" | "TEI.2" => Role::Document,
        "teiHeader" | "facsimile" | "standOff" | "listApp" | "eg" | "egXML" => Role::HiddenBlock,
        "formula" | "graphic" | "pause" | "vocal" | "kinesic" | "incident" => Role::Object,
        "note" | "figure" | "stage" => Role::Note,
        "fw" | "del" | "wit" | "witDetail" | "gap" | "figDesc" | "desc" | "index" | "metamark"
        | "surplus" | "rt" | "binaryObject" | "interp" | "interpGrp" | "fs" => Role::Hidden,
        _ if has_readings(parent) => {
            let is_other = matches!(name, "sic" | "orig" | "abbr" | "am" | "rdg" | "rdgGrp");
            Role::Variant { is_preferred: !is_other }
        }
        "p" | "ab" | "head" | "item" | "cell" | "s" | "u" | "lg" | "speaker" | "trailer"
        | "byline" | "dateline" | "salute" | "signed" | "addrLine" | "titlePart" | "docAuthor"
        | "docImprint" | "castItem" | "entry" => Role::Paragraph,
        "teiCorpus" | "text" | "group" | "front" | "body" | "back" | "div" | "div1" | "div2"
        | "div3" | "div4" | "div5" | "div6" | "div7" | "list" | "listBibl" | "table" | "row"
        | "sp" | "opener" | "closer" | "epigraph" | "argument" | "titlePage" | "floatingText" => {
            Role::Division
        }
        "w" | "pc" | "forename" | "surname" | "roleName" | "genName" | "nameLink" | "addName" => {
            Role::Item
        }
        "quote" | "bibl" if parent == "cit" => Role::Apart,
        "l" => Role::Verse,
        "lb" | "pb" | "cb" | "space" => Role::Space,
        "hi" | "emph" | "c" | "m" | "g" | "choice" | "corr" | "reg" | "expan" | "ex" | "subst"
        | "add" | "app" | "lem" | "supplied" | "unclear" | "foreign" | "anchor" | "milestone" => {
            Role::Inline
        }
        _ => Role::Unknown,
    }
}

/// The role of an element of any other XML, by the names that DocBook, JATS and many corpora use.
pub(super) fn of_xml(name: &str) -> Role {
    match name.to_ascii_lowercase().as_str() {
        "doc" | "document" => Role::Document,
        "header" | "teiheader" | "meta" | "metadata" | "info" | "journal-meta" | "script"
        | "style" | "pre" | "programlisting" | "screen" | "preformat" | "codeblock" => {
            Role::HiddenBlock
        }
        "para" | "par" | "paragraph" | "s" | "sentence" | "head" | "heading" | "headline"
        | "title" => Role::Paragraph,
        "sec" | "chapter" | "text" | "abstract" | "item" | "listitem" | "list" | "row" | "cell" => {
            Role::Division
        }
        "note" | "fn" | "footnote" => Role::Note,
        "a" | "b" | "i" | "u" | "em" | "strong" | "span" | "sub" | "sup" | "hi" | "bold"
        | "italic" | "emphasis" => Role::Inline,
        name => match of_html(name) {
            role @ (Role::Paragraph | Role::Division | Role::LineBreak) => role,
            _ => Role::Unknown,
        },
    }
}
