//! What two items must share in order to merge, and which templates are the cause.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::repeat;

use crate::corpus::Labels;
use crate::error::Result;
use crate::hash;
use crate::parser::beam::compile::{
    Atom, CellField, Engine, Field, Hop, Property, Side, WINDOW, field_of_fact, window_index,
};
use crate::syntax::{Language, Sources};
use crate::template::Constants;
use crate::transition::Grammar;

const LAST_ACTION: &str = "the last action";

/// What the beam derives from a grammar and its templates: all that can tell two items apart.
/// Items that agree in it merge, and take one place in the beam.
#[derive(Clone, Debug)]
pub struct Signature {
    templates: usize,
    /// For each stack cell, what is read of it there or after further pushes.
    cells: Vec<Vec<String>>,
    others: Vec<&'static str>,
    /// The file and line of each template that reads more than the rules do, and what it adds.
    additions: Vec<(String, Vec<String>)>,
}

impl Signature {
    pub(crate) fn derive(grammar: &Grammar, features: &Sources) -> Result<Self> {
        let labels = grammar.stand_in_labels()?;
        let compile = |features| {
            let constants = Constants::stored(Vec::new());
            Engine::compile(grammar.clone(), features, labels.clone(), constants)
        };
        let bare = compile(Sources::from_text(Language::Features, "", "bias")?)?;
        let engine = compile(features.clone())?;
        if engine.is_general() {
            let (templates, others) =
                (engine.plan.templates.len(), vec!["the whole configuration"]);
            return Ok(Self { templates, cells: Vec::new(), others, additions: Vec::new() });
        }
        let mut lines: BTreeMap<_, Vec<String>> = BTreeMap::new();
        let plans = [&engine.plan].into_iter().chain(engine.label_plans.iter().flatten());
        for (plan, template) in plans.flat_map(|plan| repeat(plan).zip(&plan.templates)) {
            let atoms = plan.atoms(template).into_iter();
            for part in atoms.flat_map(|atom| additions(&engine, &bare, atom)) {
                let (file, start) = (template.span.file, template.span.start);
                let line = engine.features.text(file).bytes().take(start).filter(|&b| b == b'\n');
                let parts = lines.entry((file, 1 + line.count())).or_default();
                if !parts.contains(&part) {
                    parts.push(part);
                }
            }
        }
        let location = |(file, line)| format!("{}:{line}", engine.features.name(file));
        let cell = |at| {
            let names =
                Vec::from_iter(engine.layout.view(at).map(|field| name(at, field, &labels)));
            // A word and its reading have one name.
            let is_first = |&index: &usize| !names[..index].contains(&names[index]);
            (0..names.len()).filter(is_first).map(|index| names[index].clone()).collect()
        };
        let rules = || engine.machine.rules.iter();
        let others = [
            (true, "the position in the buffer"),
            (rules().any(|rule| !rule.put_back.is_empty()), "the cells put back there, like s0"),
            (rules().any(|rule| rule.mode.is_some()), "the mode"),
            (engine.last_mask != 0, LAST_ACTION),
        ];
        Ok(Self {
            templates: engine.plan.templates.len(),
            cells: (0..engine.layout.depth()).map(cell).collect(),
            others: others.into_iter().filter_map(|(is, part)| is.then_some(part)).collect(),
            additions: lines.into_iter().map(|(line, parts)| (location(line), parts)).collect(),
        })
    }

    pub(crate) fn templates(&self) -> usize {
        self.templates
    }
}

/// What `atom` reads that is not in the signature of `bare`, the engine of the grammar alone.
fn additions(engine: &Engine, bare: &Engine, atom: &Atom) -> Vec<String> {
    let (fields, reads_last): (Vec<_>, _) = match *atom {
        Atom::Holds(guard) => {
            let (reads, reads_last) = engine.machine.reads_of(guard);
            let field = |(slot, fact)| {
                let (path, property) = field_of_fact(fact);
                (window_index(slot), Field { path: path.to_vec(), property })
            };
            (reads.into_iter().map(field).collect(), reads_last)
        }
        _ => {
            let fields = &engine.layout.fields;
            let field = |at: CellField| (at.cell.into(), fields[usize::from(at.field)].clone());
            let reads_last = matches!(atom, Atom::LastMove | Atom::LastLabel | Atom::LastAction);
            (atom.cell_fields(&engine.lookups).into_iter().map(field).collect(), reads_last)
        }
    };
    let is_new = |(cell, field): &(usize, Field)| {
        let depth = if *cell < WINDOW { *cell } else { 0 };
        let name = |field| name(0, field, &engine.labels);
        depth >= bare.layout.depth()
            || bare.layout.view(depth).all(|other| name(other) != name(field))
    };
    let new =
        fields.into_iter().filter(is_new).map(|(cell, field)| name(cell, &field, &engine.labels));
    new.chain((reads_last && bare.last_mask == 0).then(|| LAST_ACTION.to_owned())).collect()
}

/// A field as templates write it, such as `s0.left(1).deprel`.
fn name(cell: usize, field: &Field, labels: &Labels) -> String {
    let side_name = |side| if side == Side::Left { "left" } else { "right" };
    let hops = field.path.iter().map(|hop| match *hop {
        Hop::Dependent(side, rank) => format!(".{}({rank})", side_name(side)),
        Hop::Child(symbol) => {
            let mut types = labels.all().map(|label| labels.type_of(label));
            format!(".child({})", types.find(|name| hash::symbol(name) == symbol).unwrap_or("_"))
        }
        Hop::Head => ".head".to_owned(),
    });
    let property = match field.property {
        Property::Word | Property::Reading => String::new(),
        Property::Label => ".deprel".to_owned(),
        Property::Count(side) => format!(".{}_valency", side_name(side)),
        Property::Labels(side) => format!(".{}_labels", side_name(side)),
        Property::Has(label) => format!(".has_dependent({})", labels.name(label)),
        Property::Outermost(Side::Left) => ".first".to_owned(),
        Property::Outermost(Side::Right) => ".last".to_owned(),
    };
    let (list, depth) = if cell < WINDOW { ('s', cell) } else { ('b', cell - WINDOW) };
    format!("{list}{depth}{}{property}", hops.collect::<String>())
}

impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "distinct templates: {}", self.templates)?;
        writeln!(out, "items merge if they agree in:")?;
        self.cells.iter().try_for_each(|fields| writeln!(out, "  {}", fields.join(", ")))?;
        writeln!(out, "  {}", self.others.join("; "))?;
        if self.additions.is_empty() {
            return writeln!(out, "no template prevents a merge that the rules allow");
        }
        writeln!(out, "templates that prevent merges, and what they add to the signature:")?;
        let width = self.additions.iter().map(|(location, _)| location.len()).max().unwrap_or(0);
        (self.additions.iter()).try_for_each(|(location, parts)| {
            writeln!(out, "  {location:width$}  {}", parts.join(", "))
        })
    }
}
