import pickle

import pytest
import spacy
from spacy.tokens import DocBin
from support import AWKWARD, TEXT, TEXTS

import dyparse
from dyparse.spacy import language, to_doc


def analysis(doc):
    columns = [(t.text, t.lemma_, t.pos_, t.tag_, str(t.morph), t.head.i, t.dep_) for t in doc]
    return columns, [sentence.start for sentence in doc.sents]


def sentence(*rows):
    """From rows of ID, FORM, LEMMA, UPOS, FEATS, HEAD and DEPREL."""
    columns = [[*row.split(), *"______"][:7] for row in rows]
    lines = ["\t".join([*row[:4], "_", *row[4:], "_", "_"]) + "\n" for row in columns]
    return dyparse.Sentence("".join(lines) + "\n")


def test_a_doc_has_the_analysis(nlp):
    text = "The bread is warm. She saw a dog."
    doc, document = language(nlp)(text), nlp(text)
    assert [span.text for span in doc.sents] == [s.text for s in document]
    for span, words in zip(doc.sents, document, strict=True):
        for token, word in zip(span, words, strict=True):
            assert (token.idx, token.lemma_, token.pos_) == (word.start, word.lemma, word.upos)
            assert (token.tag_, token.morph.to_dict()) == (word.xpos or word.upos, word.feats)
            assert token.head == span[(word.head or word.id) - 1]
            assert token.dep_ == (word.deprel if word.head else "ROOT")


@pytest.mark.parametrize("only", [None, ["tokenizer"]])
@pytest.mark.parametrize("text", [TEXT, "", " ", "  A dog.  It ran. \n", *AWKWARD])
def test_the_text_and_the_sentences_are_kept(nlp, text, only):
    doc = language(nlp.with_options(only=only))(text)
    assert doc.text == text
    if document := nlp(text):
        starts = [next(t.idx for t in span if t.pos_ != "SPACE") for span in doc.sents]
        assert starts == [words[0].start for words in document]
        assert doc.has_annotation("DEP") == (only is None)


def test_multiword_tokens_are_split_or_merged():
    french = sentence(
        "1-2 Du",
        "1 De de ADP _ 3 case",
        "2 le le DET Number=Sing 3 det",
        "3 pain pain NOUN _ 0 root",
    )
    english = sentence("1-2 Don't", "1 Do do AUX _ 0 root", "2 n't not OWN bare 1 advmod")
    doc = to_doc(dyparse.Document([french, english]), spacy.blank("xx").vocab)
    assert doc.text == "Du pain Don't"
    assert analysis(doc) == (
        [
            ("Du", "de le", "ADP", "ADP", "Number=Sing", 1, "case"),
            ("pain", "pain", "NOUN", "NOUN", "", 1, "ROOT"),
            ("Do", "do", "AUX", "AUX", "", 2, "ROOT"),
            ("n't", "not", "", "OWN", "", 2, "advmod"),
        ],
        [0, 2],
    )


def test_later_components_and_pipe():
    nlp = language()
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "FOOD", "pattern": [{"LEMMA": "bread"}]}])
    assert [entity.text for entity in nlp(TEXT).ents] == ["bread"]
    piped = nlp.pipe(nlp.tokenizer.pipe(TEXTS))
    assert list(map(analysis, piped)) == [analysis(nlp(text)) for text in TEXTS]


def test_it_is_saved_and_pickled_with_its_model(nlp, tmp_path):
    original = language(nlp.with_options(beam=1))
    original.to_disk(tmp_path)
    expected = analysis(original(TEXT))
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(original))):
        assert analysis(copy(TEXT)) == expected
        assert copy.tokenizer.pipeline.info() == nlp.info()
    stored = DocBin().from_bytes(DocBin(docs=[original(TEXT)]).to_bytes())
    assert [analysis(doc) for doc in stored.get_docs(original.vocab)] == [expected]
