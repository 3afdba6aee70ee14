//! Seeded properties of the reader. `tests/solve/` has the forms that files take.

use std::io::BufReader;

use fastrand::Rng;
use serde_json::json;

use super::lines::MAX_LINE_BYTES;
use super::{Options, Reader, Row};
use crate::cli::number::Comma;

/// With reads of at most `step` bytes. `None` if the file is refused.
fn rows(bytes: &[u8], step: usize) -> Option<Vec<Row>> {
    let input = BufReader::with_capacity(step.min(bytes.len() + 1), bytes);
    let (mut reader, mut rows) = (Reader::new(input, Options::default(), |_| {}).ok()?, Vec::new());
    while let Some(block) = reader.next_block().ok()? {
        rows.extend(block);
    }
    Some(rows)
}

fn noise(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| *rng.choice(pieces).unwrap()).collect()
}

const TEXT: [&str; 10] = ["a", "é", "7", " ", "\"", ",", ";", "\t", "\n", "\\"];

#[test]
fn a_table_from_the_csv_crate_is_read_cell_for_cell() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(rng.choice(*b",;\t|").unwrap())
            .quote_style(rng.choice([csv::QuoteStyle::Always, csv::QuoteStyle::Necessary]).unwrap())
            .terminator(rng.choice([csv::Terminator::CRLF, csv::Terminator::Any(b'\n')]).unwrap())
            .from_writer(Vec::new());
        writer.write_record(["note", "id", "target"]).unwrap();
        let (mut expected, mut line) = (Vec::new(), 2);
        for _ in 0..rng.u8(..6) {
            let cells =
                [noise(&mut rng, &TEXT, 5), noise(&mut rng, &TEXT, 5), rng.u128(..).to_string()];
            writer.write_record(&cells).unwrap();
            expected.push(Row::new(
                line,
                [&cells[1], &cells[2], "", "", "", "", ""],
                Comma::Groups,
            ));
            line += 1 + cells.concat().matches('\n').count() as u64;
        }
        assert_eq!(rows(&writer.into_inner().unwrap(), rng.usize(1..50)), Some(expected));
    }
}

#[test]
fn json_numbers_of_any_size_are_read_exactly() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let (id, target) = (noise(&mut rng, &TEXT, 5), format!("{}{}", rng.u64(1..), rng.u128(..)));
        let (position, max) = (rng.u128(..).to_string(), rng.u64(..));
        let line = format!(
            r#"{{"id": {}, "target": {target}, "position": {position}, "range": [2, {max}]}}"#,
            serde_json::json!(id)
        );
        let expected =
            Row::new(1, [&id, &target, "", &position, &format!("2..{max}"), "", ""], Comma::Groups);
        assert!(expected.is_readable() && expected.target == target);
        assert_eq!(rows(line.as_bytes(), 64), Some(vec![expected]));
    }
}

#[test]
fn an_array_gives_the_rows_of_its_items_however_it_is_laid_out() {
    const IN_STRINGS: [&str; 9] = ["a", "é", "\"", "\\", ",", "[", "]", "{", "}"];
    let mut rng = Rng::with_seed(4);
    for round in 0..300 {
        // Some are longer than any line may be.
        let length = if round % 100 == 0 { 4000 } else { rng.usize(..5) };
        let (mut items, mut expected) = (Vec::new(), Vec::new());
        for _ in 0..length {
            let (id, target) = (noise(&mut rng, &IN_STRINGS, 5), rng.u64(1..));
            let (item, id) = match rng.u8(..4) {
                0 => (json!(target), String::new()),
                1 => (json!(target.to_string()), String::new()),
                2 => (json!({"id": id, "more": [{"a": {}}, [id]], "target": target}), id),
                _ => (json!({"id": id, "query": {"target": target, "set": {"values": [2]}}}), id),
            };
            items.push(item);
            expected.push((id, target.to_string()));
        }
        for text in [format!("{}", json!(items)), format!("{:#}", json!(items))] {
            let rows = rows(text.as_bytes(), rng.usize(1..200)).unwrap();
            assert!(rows.iter().all(Row::is_readable), "{text:.500}");
            let found = rows.into_iter().map(|row| (row.id.into(), row.target.into()));
            assert!(found.eq(expected.clone()), "{text:.500}");
        }
    }
}

#[test]
fn rows_do_not_depend_on_where_reads_end() {
    const PIECES: [&str; 23] = [
        "id,target\n",
        "target",
        "id",
        "set",
        "12",
        "000",
        ",",
        ",",
        ";",
        "\"",
        "\"",
        "\n",
        "\n",
        "\r",
        "\r\n",
        " ",
        "é",
        "{\"target\":",
        "}",
        "[",
        "]",
        "{\n",
        "7\\\n",
    ];
    let (mut rng, mut readable) = (Rng::with_seed(3), 0);
    for _ in 0..5000 {
        let mut bytes = noise(&mut rng, &PIECES, 30).into_bytes();
        if rng.bool() {
            bytes.insert(rng.usize(..=bytes.len()), rng.u8(..));
        }
        let whole = rows(&bytes, usize::MAX);
        assert_eq!(rows(&bytes, rng.usize(1..8)), whole, "{:?}", bytes.escape_ascii().to_string());
        let whole = whole.unwrap_or_default();
        assert!(whole.is_sorted_by(|a, b| a.place <= b.place));
        readable += whole.iter().filter(|row| row.is_readable()).count();
    }
    assert!(readable > 300, "{readable}");
}

#[test]
fn a_long_line_or_an_open_quote_costs_only_its_own_row() {
    let zeros = "0".repeat(5 * MAX_LINE_BYTES);
    for bad_line in [format!("a,7{zeros}"), format!("a,{zeros}7"), "\"a,7".to_owned()] {
        for rows_after in [1, 50, 20_000] {
            let file = format!("id,target\n{bad_line}\n{}", "b,12\n".repeat(rows_after));
            for step in [1000, usize::MAX] {
                let rows = rows(file.as_bytes(), step).unwrap();
                assert!(rows.iter().map(|row| row.place).eq(2..rows_after as u64 + 3));
                assert!(!rows[0].is_readable() && rows[1..].iter().all(Row::is_readable));
            }
        }
    }
}
