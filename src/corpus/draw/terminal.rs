//! Trees drawn with box characters, one word to a row.
//!
//! Each head has a vertical line that spans its dependents, and each word's row starts at the line
//! of its head. Where arcs cross, a row passes over another line without a junction.

use std::collections::VecDeque;

use unicode_width::UnicodeWidthStr;

use super::text::{added_arcs, arc_label, printable};
use crate::corpus::{Sentence, Word};

/// The most vertical lines side by side. No terminal is wide enough for more.
const MAX_COLUMNS: usize = 100;
/// A table column is padded to at most this many terminal cells, however wide its widest value.
const MAX_PADDING: usize = 40;

pub(crate) fn draw(sentence: &Sentence) -> String {
    let words = &sentence.words;
    let mut out = format!("{}\n", printable(&sentence.text()));
    let lines = lines(words).unwrap_or_else(|| {
        out += &format!("(too deep to draw: the limit is {MAX_COLUMNS} levels)\n");
        vec![String::new(); words.len()]
    });
    let mut rows: Vec<[String; 6]> = (1..)
        .zip(words)
        .map(|(id, word): (usize, _)| {
            let head = word.head.map_or("_".to_owned(), |head| head.to_string());
            [&id.to_string(), word.form(), word.upos(), &head, &arc_label(word), ""].map(printable)
        })
        .collect();
    for token in &sentence.multiwords {
        for row in &mut rows[token.words()] {
            row[5] = format!("({})", printable(token.form()));
        }
    }
    for edge in added_arcs(sentence) {
        let remark = &mut rows[edge.dependent as usize - 1][5];
        *remark =
            format!("{remark} + {} {}", edge.head, printable(&edge.label)).trim_start().to_owned();
    }
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: [usize; 6] = std::array::from_fn(|column| width(column).min(MAX_PADDING));
    for (mut line, row) in lines.into_iter().zip(&rows) {
        for (column, (cell, width)) in row.iter().zip(widths).enumerate() {
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            line += &match column {
                0 | 3 => format!(" {padding}{cell}"),
                _ => format!(" {cell}{padding} "),
            };
        }
        out += line.trim_end();
        out.push('\n');
    }
    out + "\n"
}

/// The box characters of each row, or `None` if the tree is too deep. A word without a head starts
/// a tree of its own, and words on a cycle get no line.
fn lines(words: &[Word]) -> Option<Vec<String>> {
    let mut dependents = vec![Vec::new(); words.len()];
    // Each word is queued with the leftmost column that the line to its dependents may take.
    let mut queue = VecDeque::new();
    for (index, word) in words.iter().enumerate() {
        match word.head {
            Some(head) if (1..=words.len()).contains(&head) => dependents[head - 1].push(index),
            _ => queue.push_back((index, 0)),
        }
    }
    let mut columns: Vec<Vec<char>> = Vec::new();
    // For each row, the columns of the line from the word's head and of the line to its dependents.
    let mut junctions = vec![[None; 2]; words.len()];
    while let Some((head, least)) = queue.pop_front() {
        let rows = &dependents[head];
        let (Some(&first), Some(&last)) = (rows.first(), rows.last()) else { continue };
        let (top, bottom) = (first.min(head), last.max(head));
        let free = |column: &Vec<char>| column[top..=bottom].iter().all(|&c| c == ' ');
        let column = (least..MAX_COLUMNS).find(|&at| columns.get(at).is_none_or(free))?;
        columns.resize_with(columns.len().max(column + 1), || vec![' '; words.len()]);
        let pick = |row, [up, down, middle]: [char; 3]| match row {
            _ if row == top => up,
            _ if row == bottom => down,
            _ => middle,
        };
        columns[column][top..=bottom].fill('│');
        columns[column][head] = pick(head, ['┬', '┴', '┼']);
        junctions[head][1] = Some(column);
        for &row in rows {
            columns[column][row] = pick(row, ['╭', '╰', '├']);
            junctions[row][0] = Some(column);
            queue.push_back((row, column + 1));
        }
    }
    let row = |(row, junctions): (usize, [Option<usize>; 2])| {
        let root = words[row].head == Some(0);
        let mut has_line = root;
        let mut line = String::from(if root { '─' } else { ' ' });
        for (at, column) in columns.iter().enumerate() {
            let junction = junctions.contains(&Some(at));
            line.push(if has_line && !junction { '─' } else { column[row] });
            has_line |= junction;
            line.push(if has_line { '─' } else { ' ' });
        }
        line
    };
    Some(junctions.into_iter().enumerate().map(row).collect())
}
