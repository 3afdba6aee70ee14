//! Partial factorizations: each step keeps the invariant, and no step is taken in vain.

use super::super::Depth;
use super::*;
use crate::factor::SCREENED_BELOW;

#[test]
fn every_step_of_every_depth_is_sound() {
    let targets = shaped_targets(3, 30);
    for mut factorer in factorers() {
        let truths = factored(&mut factorer, &targets);
        let mut entries = screened(&mut factorer, &targets);
        for (entry, truth) in entries.iter().zip(&truths) {
            let mut small = truth.parts().filter(|prime| prime.base < SCREENED_BELOW);
            assert!(small.all(|prime| entry.parts().any(|part| part == prime)), "{entry:?}");
        }
        for depth in [Depth::Primality, Depth::FirstRound, Depth::Unlimited] {
            factorer.refine(&mut entries, depth, |index, entry| {
                assert_sound(entry, &truths[index]);
                false
            });
            assert!(entries.iter().flat_map(|it| it.parts()).all(|it| it.kind != Kind::Untested));
        }
        entries.iter().zip(&targets).for_each(|(entry, &target)| assert_complete(entry, target));
    }
}

#[test]
fn a_settled_entry_is_left_as_it_is() {
    let targets = shaped_targets(4, 10);
    for mut factorer in factorers() {
        let mut entries = screened(&mut factorer, &targets);
        let mut when_settled = vec![None; targets.len()];
        factorer.refine(&mut entries, Depth::Unlimited, |index, entry| {
            assert!(when_settled[index].is_none());
            when_settled[index] = (entry.parts().len() >= 2).then_some(*entry);
            when_settled[index].is_some()
        });
        for (entry, settled) in entries.iter().zip(when_settled) {
            assert!(settled.map_or(entry.is_complete(), |it| it.parts().eq(entry.parts())));
        }
    }
}

#[test]
fn primality_alone_splits_nothing_but_recognises_small_semiprimes() {
    for mut factorer in factorers() {
        let mut entries = screened(&mut factorer, &[10_007 * 10_009, 10_007 * 10_009 * 10_037]);
        factorer.refine(&mut entries, Depth::Primality, |_, _| false);
        let kinds: Vec<_> = entries.iter().flat_map(|it| it.parts()).map(|it| it.kind).collect();
        assert_eq!(kinds, [Kind::Semiprime, Kind::Composite]);
    }
}

#[test]
fn a_learned_divisor_is_a_product_of_bases_and_merges_carry_it() {
    let targets = shaped_targets(5, 30);
    let mut factorer = WordFactorer::new(Kernel::fastest());
    let truths = factored(&mut factorer, &targets);
    let fresh = screened(&mut factorer, &targets);
    let mut tested = fresh.clone();
    factorer.refine(&mut tested, Depth::Primality, |_, _| false);

    let mut rng = Rng::with_seed(6);
    for ((mut hinted, tested), truth) in fresh.into_iter().zip(tested).zip(truths) {
        let divisor: u64 = truth.parts().map(|it| it.base.pow(rng.u32(..=it.exponent))).product();
        hinted.learn(divisor);
        assert_sound(&hinted, &truth);
        let mut rest = divisor;
        for part in hinted.parts() {
            while rest.is_multiple_of(part.base) {
                rest /= part.base;
            }
        }
        assert_eq!(rest, 1, "{divisor} in {hinted:?}");

        let (mut one_way, mut other_way) = (hinted, tested);
        assert_eq!(one_way.merge(&tested), !one_way.parts().eq(hinted.parts()));
        other_way.merge(&hinted);
        assert_sound(&one_way, &truth);
        assert!(one_way.parts().eq(other_way.parts()), "{one_way:?} and {other_way:?}");
        assert!(!one_way.merge(&other_way));
        one_way.merge(&truth);
        assert_complete(&one_way, truth.target());
    }
}

#[test]
fn only_the_targets_with_fewer_parts_are_kept() {
    let targets = [shaped_targets(7, 30), (1..3000).collect()].concat();
    for mut factorer in factorers() {
        let all = screened(&mut factorer, &targets);
        for limit in [0, 1, 3, 4, 16] {
            let (mut kept, mut entries) = (vec![7], vec![all[7]]);
            factorer.screen_with_fewer_primes(&targets, limit, &mut kept, &mut entries);
            let expected =
                (0..targets.len()).filter(|&index| all[index].parts().len() < limit as usize);
            assert_eq!(kept[1..], expected.collect::<Vec<_>>());
            assert_eq!(entries.len(), kept.len());
            assert!(
                entries.iter().zip(kept).all(|(entry, index)| entry.parts().eq(all[index].parts()))
            );
        }
    }
}

#[test]
fn stopped_work_is_sound_and_makes_progress() {
    let mut rng = Rng::with_seed(11);
    let mut targets: Vec<_> = (0..2000).map(|_| random_prime(&mut rng, 40)).collect();
    targets.extend((0..200).map(|_| random_prime(&mut rng, 31) * random_prime(&mut rng, 32)));
    for mut factorer in factorers() {
        let truths = factored(&mut factorer, &targets);
        let mut entries = screened(&mut factorer, &targets);
        let mut calls = 0;
        while !entries.iter().all(WordFactors::is_complete) {
            factorer.refine_until(&mut entries, Depth::Unlimited, |_, _| false, &|| true);
            entries.iter().zip(&truths).for_each(|(entry, truth)| assert_sound(entry, truth));
            calls += 1;
            assert!(calls < 200);
        }
        assert!(calls > 10, "{calls}");
    }
}
