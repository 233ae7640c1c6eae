use std::sync::Mutex;

use crate::lexicon::lexicon_table;
use crate::progress::{Event, Observer};

#[derive(Default)]
struct Log(Mutex<String>);

impl Observer for Log {
    fn event(&self, event: Event<'_>) {
        if let Event::Note(message) | Event::Warning(message) = event {
            self.0.lock().unwrap().push_str(message);
        }
    }
}

/// Checks the entries that `lines` give, with spaces for tabs, and what is reported of them.
#[track_caller]
fn check(lines: &[&str], entries: &[&str], reported: &[&str]) {
    for end in ["\n", "\r\n\r\n"] {
        let (file, log) = (tempfile::NamedTempFile::new().unwrap(), Log::default());
        std::fs::write(&file, lines.join(end)).unwrap();
        let table = lexicon_table(&[file.path()], None, &log).unwrap().replace('\t', " ");
        assert_eq!(Vec::from_iter(table.lines()), entries);
        let log = log.0.into_inner().unwrap();
        reported.iter().for_each(|part| assert!(log.contains(part), "{log}"));
    }
}

#[test]
fn apertium_has_directions_multiwords_and_escapes() {
    check(
        &[
            "dogs:dog<n><pl>",
            "colour:>:color<n><sg>",
            "~a:<:a<det><ind><sg>",
            "gave up:give<vblex><past># up",
            "won't:will<vaux><pres>+not<adv>",
            "__REGEXP__[0-9]\\+:__REGEXP__[0-9]\\+<num>",
            "C\\+\\+:C\\+\\+<np><al><sg>",
            "re\\:x:re\\:x<adv>",
            ":::<sent>",
            "\\<:\\<<lquot>",
            "us:prpers<prn><obj><p1><mf><pl>",
            "bass:bass²<n><sg>",
            "sea:sea<n><sg><compound-only-L>",
            "etxean:etxe<n>+a<det><art><sg>+an<post>",
            "a stray line",
        ],
        &[
            ": : PUNCT _",
            "< < PUNCT PunctSide=Ini|PunctType=Quot",
            "C++ C++ PROPN NameType=Oth|Number=Sing",
            "bass bass NOUN Number=Sing",
            "colour color NOUN Number=Sing",
            "dogs dog NOUN Number=Plur",
            "etxean etxe NOUN _",
            "gave up give up VERB Mood=Ind|Tense=Past|VerbForm=Fin",
            "re:x re:x ADV _",
            "us _ PRON Case=Acc|Number=Plur|Person=1",
        ],
        &["only generated (1)", "regular expressions (1)", "several words (1)", "1 faulty line"],
    );
}

#[test]
fn apertium_tags_combine_and_unknown_ones_are_counted() {
    check(
        &[
            "the:the<det><def><sp>",
            "third:third<det><ord><sp>",
            "was:be<vbser><pii><p3><sg>",
            "York:York<np><loc><sg>",
            "cat:cat<n><new><sg>",
            "cats:cat<n><new><pl>",
            "its:it<odd><gen>",
        ],
        &[
            "York York PROPN NameType=Geo|Number=Sing",
            "cat cat NOUN Number=Sing",
            "cats cat NOUN Number=Plur",
            "the the DET Definite=Def|PronType=Art",
            "third third ADJ NumType=Ord",
            "was be AUX Mood=Ind|Number=Sing|Person=3|Tense=Imp|VerbForm=Fin",
            "was be VERB Mood=Ind|Number=Sing|Person=3|Tense=Imp|VerbForm=Fin",
        ],
        &["2 tags are left unmapped: `new` (2), `odd` (1)", "known part of speech (1)"],
    );
}

#[test]
fn lefff_codes_stand_for_several_analyses() {
    check(
        &[
            "chante\tv\tchanter\tPS13s",
            "chantée\tv\tchanter\tKfs",
            "usée\tadj\tusé\tKfs",
            "nos\tdet\tson\tp_P1p",
            "elle\tcln\tcln\t3fs",
            "sauf__prep\tprep\tsauf\t",
            "_NUMBER\tnc\t_NUMBER\t",
            "anti-_\tadjPref\tanti-\t",
            "chats\tnc\tchat\tmpQ",
        ],
        &[
            "chante chanter VERB Mood=Ind|Number=Sing|Person=1|Tense=Pres|VerbForm=Fin",
            "chante chanter VERB Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin",
            "chante chanter VERB Mood=Sub|Number=Sing|Person=1|Tense=Pres|VerbForm=Fin",
            "chante chanter VERB Mood=Sub|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin",
            "chantée chanter VERB Gender=Fem|Number=Sing|Tense=Past|VerbForm=Part",
            "chats chat NOUN _",
            "elle _ PRON Gender=Fem|Number=Sing|Person=3",
            "nos son DET Number=Plur|Number[psor]=Plur|Person[psor]=1|Poss=Yes",
            "sauf sauf ADP _",
            "usée usé ADJ Gender=Fem|Number=Sing",
        ],
        &["affixes and placeholders (2)", "1 tag is left unmapped: `mpQ` (1)"],
    );
}

#[test]
fn the_extensional_lefff_is_read() {
    check(
        &[
            "verte\t100\tadj\t[pred=\"vert_____1<Suj:(sn)>\",cat=adj,@fs]\tvert_____1\tDefault\tfs\t%default",
        ],
        &["verte vert ADJ Gender=Fem|Number=Sing"],
        &["as the Lefff"],
    );
}

#[test]
fn conllul_gives_the_words_of_a_multiword_token() {
    check(
        &[
            "0\t1\tchats\tchat\tNOUN\tnc\tNumber=Plur|Gender=Masc\t_",
            "0-2\tau\t_",
            "0\t1\tà\tà\tADP\tprep\t_\t_",
            "1\t2\tle\tle\tDET\tdet\tDefinite=Def|odd\t_",
        ],
        &["chats chat NOUN Gender=Masc|Number=Plur", "le le DET Definite=Def", "à à ADP _"],
        &["several words", "`odd` (1)"],
    );
}

#[test]
fn unimorph_gives_the_same_in_versions_3_and_4() {
    let entries = [
        "a x VERB Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin",
        "b x VERB Tense=Past|VerbForm=Part",
        "c x NOUN Case=Ine|Number=Plur|Number[psor]=Sing|Person[psor]=1",
        "d x VERB Mood=Sub|Number=Sing|Number[obj]=Plur|Person=1|Person[obj]=3|VerbForm=Fin",
        "e x ADJ Case=Acc,Nom|Degree=Sup",
    ];
    let flat = [
        "x\ta\tV;PRS;3;SG",
        "x\tb\tV.PTCP;PST",
        "x\tc\tN;IN+ESS;PL;PSS1S",
        "x\td\tV;SBJV;ARGNO1S;ARGAC3P",
        "x\te\tSPRL;ADJ;NOM/ACC;LGSPEC2;ODD",
        "x\t--\tV;IMP",
    ];
    check(&flat, &entries, &["1 tag is left unmapped: `ODD` (1)"]);
    let nested = [
        "x\ta\tV;PRS;NOM(3,SG)",
        "x\tb\tV|V.PTCP;PST\tx|b",
        "x\tc\tN;IN+ESS(PL;PSS(1,SG))",
        "x\td\tV;SBJV;NOM(1,SG);ACC(3,PL)",
        "x\te\tadj;nom+acc;sprl",
    ];
    check(&nested, &entries, &["as UniMorph"]);
}

#[test]
fn unimorph_may_have_a_header_or_its_features_in_the_middle() {
    for lines in [&["form\tlemma\tfeatures", "dogs\tdog\tN;PL"][..], &["dog\tN;PL\tdogs"]] {
        check(lines, &["dogs dog NOUN Number=Plur"], &[]);
    }
}

#[test]
fn a_table_with_a_tag_set_of_its_own_is_not_taken_for_unimorph() {
    check(
        &["dogs\tdog\tN", "ran\trun\tV"],
        &["dogs dog N _", "ran run V _"],
        &["`N` (1), `V` (1)"],
    );
}

#[test]
fn a_table_keeps_its_order_its_quotation_marks_and_its_unnamed_features() {
    check(&["ran\trun\tV.PST\tTense=Past"], &["ran run V.PST Tense=Past"], &["a table"]);
    check(&["\"\"\t_\tPUNCT\t_"], &["\"\"\"\"\"\" _ PUNCT _"], &[]);
    let entry = "dogs\tdog\tNOUN\tNumber=Plur";
    check(&["Word\tLemma\tPOS\tGrammar", entry], &["dogs dog NOUN Number=Plur"], &[]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("Word\tRoot\tPOS\tFeats\n{entry}")).unwrap();
    let error = lexicon_table(&[file.path()], None, &Log::default()).unwrap_err().to_string();
    assert!(error.contains("column 2 seems to hold lemmas"), "{error}");
}
