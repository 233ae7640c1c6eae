use fearless_simd::Level;

use super::table::WeightTable;
use super::{Perceptron, UNIT, Weights, lanes};
use crate::random::Random;
use crate::stored::Store;

fn scores(weights: &impl Weights, keys: &[u64]) -> Vec<i32> {
    let mut scores = vec![0; lanes(weights.width())];
    weights.add(keys, &mut scores);
    // Three owners take turns, and the second has no key.
    let owners = Vec::from_iter(keys.iter().flat_map(|_| [0, 2]));
    let (twice, mut rows) =
        (Vec::from_iter(keys.iter().flat_map(|&key| [key; 2])), vec![0; 3 * scores.len()]);
    weights.add_each(&twice, &owners, &mut rows);
    assert_eq!(rows, [&scores[..], &vec![0; scores.len()], &scores].concat());
    scores
}

#[test]
fn every_form_of_the_weights_gives_the_plain_sum() {
    for width in [1, 5, 8, 9, 16, 17, 48, 300] {
        let mut random = Random::new(width as u64);
        let keys: Vec<_> = (0..700).map(|_| random.next()).collect();
        let (mut perceptron, mut expected) = (Perceptron::new(width), vec![0; lanes(width)]);
        for _ in 0..3000 {
            let bound = 1 + random.below(600);
            let (key, class) = (random.below(bound), random.below(width));
            let amount = random.below(3) as i32 - 1;
            perceptron.update(&keys[key..=key], class, amount * UNIT);
            expected[class] += amount;
        }
        (0..10_000).for_each(|_| perceptron.tick());
        let in_units: Vec<_> = expected.iter().map(|score| score * UNIT).collect();
        assert_eq!(scores(&perceptron, &keys), in_units);

        let table = perceptron.freeze(1.0, 0.0);
        let stored: WeightTable = Store::from_bytes(&Store::to_bytes(&table).unwrap()).unwrap();
        assert_eq!(scores(&table, &keys), expected);
        assert_eq!(scores(&Perceptron::resume(&stored, width), &keys), in_units);
        assert_eq!(scores(&WeightTable { level: Level::baseline(), ..stored }, &keys), expected);
    }
}

#[test]
fn weights_are_averaged_over_time_and_pruned() {
    let mut perceptron = Perceptron::new(2);
    perceptron.update(&[1], 0, 4 * UNIT);
    perceptron.tick();
    perceptron.tick();
    perceptron.update(&[2], 1, 4 * UNIT);
    perceptron.tick();
    assert_eq!(scores(&perceptron.freeze(10.0, 0.0), &[1, 2])[..2], [30, 10]);
    assert_eq!(scores(&perceptron.freeze(10.0, 2.0), &[1, 2])[..2], [30, 0]);
}

#[test]
fn a_damaged_table_is_refused_or_harmless() {
    let mut perceptron = Perceptron::new(20);
    (0..60).for_each(|key| perceptron.update(&[key % 13], key as usize % 20, 9 * UNIT));
    perceptron.tick();
    let bytes = Store::to_bytes(&perceptron.freeze(1.0, 0.0)).unwrap();
    let refused = (0..bytes.len()).filter(|&position| {
        let mut bytes = bytes.clone();
        bytes[position] ^= 0x5f;
        WeightTable::from_bytes(&bytes).map(|table| scores(&table, &[1, 2, 3])).is_err()
    });
    assert!(refused.count() > 60);
}
