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
    /// It parts two words.
    Space,
    /// It ends a line.
    LineBreak,
    /// It starts and ends a line of verse.
    Verse,
    /// It joins the parts of a word, whatever spaces stand around it.
    Join,
    /// Its text is a block of its own, which follows the block that it interrupts.
    Note,
    /// Its content is left out.
    Hidden,
    /// Its content is left out, and it ends a block.
    HiddenBlock,
}

impl Role {
    pub(super) fn is_block(self) -> bool {
        matches!(self, Self::Document | Self::Division | Self::Paragraph | Self::HiddenBlock)
    }
}

/// The role of an element of HTML, after the Rendering section of the HTML Standard.
pub(super) fn of_html(name: &str) -> Role {
    match name {
        "p" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "li" | "dt" | "dd" | "td" | "th"
        | "caption" | "figcaption" | "legend" | "summary" | "address" | "button" => Role::Paragraph,
        "html" | "body" | "article" | "aside" | "blockquote" | "center" | "details" | "dialog"
        | "dir" | "div" | "dl" | "fieldset" | "figure" | "footer" | "form" | "header"
        | "hgroup" | "hr" | "main" | "menu" | "nav" | "ol" | "search" | "section" | "table"
        | "tbody" | "tfoot" | "thead" | "tr" | "ul" => Role::Division,
        "pre" | "xmp" | "listing" | "textarea" | "select" => Role::HiddenBlock,
        "title" | "script" | "style" | "template" | "noscript" | "noembed" | "noframes"
        | "iframe" | "datalist" | "svg" | "math" | "rt" | "rp" | "audio" | "video" | "canvas" => {
            Role::Hidden
        }
        "br" => Role::LineBreak,
        "input" => Role::Space,
        _ => Role::Inline,
    }
}

/// The role of an element of TEI P5. Of the readings that an edition offers, the edited one is taken.
pub(super) fn of_tei(name: &str, parent: &str) -> Role {
    match name {
        "TEI" | "TEI.2" => Role::Document,
        "teiHeader" | "facsimile" | "standOff" | "eg" | "egXML" => Role::HiddenBlock,
        "fw" | "del" | "rdg" | "rdgGrp" | "wit" | "gap" | "figDesc" | "desc" | "formula"
        | "index" | "metamark" | "surplus" | "rt" | "binaryObject" | "interp" | "interpGrp"
        | "fs" => Role::Hidden,
        "sic" | "orig" | "abbr" | "am" if parent == "choice" => Role::Hidden,
        "p" | "ab" | "head" | "item" | "cell" | "s" | "u" | "lg" | "speaker" | "trailer"
        | "byline" | "dateline" | "salute" | "signed" | "addrLine" | "titlePart" | "docAuthor"
        | "docImprint" | "castItem" | "entry" => Role::Paragraph,
        "teiCorpus" | "text" | "group" | "front" | "body" | "back" | "div" | "div1" | "div2"
        | "div3" | "div4" | "div5" | "div6" | "div7" | "list" | "listBibl" | "table" | "row"
        | "sp" | "opener" | "closer" | "epigraph" | "argument" | "titlePage" | "floatingText" => {
            Role::Division
        }
        "note" | "figure" => Role::Note,
        "l" => Role::Verse,
        "lb" | "pb" | "cb" | "space" => Role::Space,
        "hi" | "emph" | "w" | "pc" | "c" | "m" | "g" | "choice" | "corr" | "reg" | "expan"
        | "ex" | "subst" | "add" | "app" | "lem" | "supplied" | "unclear" | "foreign"
        | "anchor" | "milestone" => Role::Inline,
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
