//! Every layer against finite differences.

use super::loss::cross_entropy;
use super::{
    ArcFactors, Bags, DISTANCES, Embedding, Linear, MarginalTarget, Recurrent, RnnCell, SMOOTHING,
    distance_bucket,
};
use crate::neural::tensor::{Graph, Prepared, Tensor, WeightLayout, check_gradient};
use crate::progress::Silent;
use crate::random::Random;

const ROWS: usize = 9;
const SEQUENCES: [std::ops::Range<usize>; 3] = [0..3, 3..8, 8..9];

fn input(table: Embedding, graph: &mut Graph) -> Tensor {
    table.apply(graph, Bags::singles(0..ROWS))
}

fn classify(graph: &mut Graph, scores: Tensor) {
    let (rows, columns) = (graph[scores].rows, graph[scores].columns);
    let class = |row| (row != 1).then_some((row * 5 % columns) as u32);
    graph.softmax_loss(scores, &(0..rows).map(class).collect::<Vec<_>>(), 0.1);
}

#[test]
fn embeddings_and_pooling() {
    let mut layout = WeightLayout::default();
    let table = Embedding::new(&mut layout, 12, 6, 1.0);
    check_gradient(&layout, |graph| {
        let mut bags = Bags::default();
        bags.push([(7, 0.5), (2, 1.0), (7, 2.0)]);
        bags.push([]);
        bags.push([(2, -1.0), (11, 1.0)]);
        let sums = table.apply(graph, bags);
        let halves = graph.pool(sums, 3, Bags::singles([5, 0, 0, 1, 4]));
        classify(graph, halves);
    });
}

#[test]
fn linear_layers_and_operations() {
    let mut layout = WeightLayout::default();
    let table = Embedding::new(&mut layout, ROWS, 4, 1.0);
    let linear = Linear::new(&mut layout, 4, 4);
    check_gradient(&layout, |graph| {
        let input = input(table, graph);
        let hidden = linear.hidden(graph, input, 3.0);
        let parts = [graph.multiply(hidden, input), graph.add(hidden, input)];
        let joined = graph.concatenate(&parts);
        let scores = graph.add_parts(joined, &[vec![0, 3], vec![], vec![3, 1], vec![2]]);
        classify(graph, scores);
    });
}

#[test]
fn recurrent_layers() {
    for (cell, directions) in [(RnnCell::Lstm, 1), (RnnCell::Lstm, 2), (RnnCell::Gru, 2)] {
        let mut layout = WeightLayout::default();
        let table = Embedding::new(&mut layout, ROWS, 3, 1.0);
        let layer = Recurrent::new(&mut layout, cell, directions, 3, 4);
        check_gradient(&layout, |graph| {
            let input = input(table, graph);
            let output = layer.apply(graph, input, &SEQUENCES, 0.25).unwrap();
            classify(graph, output);
        });
    }
}

#[test]
fn a_sequence_is_read_alike_alone_in_a_batch_and_precomputed() {
    let mut layout = WeightLayout::default();
    let table = Embedding::new(&mut layout, ROWS, 3, 1.0);
    let layer = Recurrent::new(&mut layout, RnnCell::Gru, 2, 3, 4);
    let weights = layout.draw(1);
    let mut graph = Graph::new(&weights, &Silent);
    let input = input(table, &mut graph);
    let batch = layer.apply(&mut graph, input, &SEQUENCES, 0.25).unwrap();
    let prepared = Prepared::new(&layout);
    let alone = layer.look_up(&graph, &prepared, (table, &[0, 1, 2]), &SEQUENCES[..1]).unwrap();
    assert_eq!(alone.rows, 3);
    assert!(alone.data.iter().zip(&graph[batch].data).all(|(a, b)| (a - b).abs() < 1e-5));
}

#[test]
fn biaffine_arcs() {
    let mut layout = WeightLayout::default();
    let tables = [4, 4, DISTANCES].map(|size| Embedding::new(&mut layout, ROWS, size, 1.0));
    check_gradient(&layout, |graph| {
        let [queries, keys, distances] = tables.map(|table| input(table, graph));
        let heads = [None, Some(2), Some(0), None, Some(0), None, Some(4), Some(1), None];
        graph.arc_loss(ArcFactors { queries, keys, distances }, &SEQUENCES, &heads);
    });
}

#[test]
fn biaffine_arcs_of_a_very_long_sentence_stay_within_the_window() {
    const WORDS: usize = 900;
    let mut layout = WeightLayout::default();
    let tables = [2, 2, DISTANCES].map(|size| Embedding::new(&mut layout, ROWS, size, 1.0));
    let (weights, sentence) = (layout.draw(1), 0..WORDS + 1);
    let mut graph = Graph::new(&weights, &Silent);
    graph.random = Some(Random::new(1));
    let tensors = tables.map(|table| {
        let rows = input(table, &mut graph);
        graph.select(rows, sentence.clone().map(|position| position % 7))
    });
    let [queries, keys, distances] = tensors.map(|tensor| graph[tensor].clone());
    let factors = ArcFactors { queries: &queries, keys: &keys, distances: &distances };
    let (mut scores, heads) = factors.scores(sentence.clone(), WORDS..WORDS + 1);
    assert_eq!([0, 1, heads.columns - 1].map(|column| heads.position(column)), [0, 300, WORDS]);
    let product: f32 = queries.row(WORDS).iter().zip(keys.row(304)).map(|(a, b)| a * b).sum();
    let expected = product + distances.row(WORDS)[distance_bucket(304, WORDS)];
    assert!((scores.row(0)[5] - expected).abs() < 1e-5);

    // The first word's head is outside its window, so only the last word has a loss.
    let mut known = vec![None; WORDS + 1];
    (known[1], known[WORDS]) = (Some(WORDS), Some(304));
    let [queries, keys, distances] = tensors;
    graph.arc_loss(ArcFactors { queries, keys, distances }, &[sentence], &known);
    let loss = cross_entropy(scores.row_mut(0), 5, SMOOTHING / 2.0);
    assert!((graph.loss - loss).abs() < 1e-3, "{} {loss}", graph.loss);
}

#[test]
fn choices_with_several_right_answers() {
    let mut layout = WeightLayout::default();
    let table = Embedding::new(&mut layout, ROWS, 5, 1.0);
    check_gradient(&layout, |graph| {
        let scores = input(table, graph);
        let first = MarginalTarget { row: 0, legal: vec![0, 2, 3, 4], correct: vec![2, 4] };
        let second = MarginalTarget { row: 2, legal: vec![1, 2], correct: vec![1] };
        graph.marginal_loss(scores, &[first, second]);
    });
}
