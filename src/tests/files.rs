//! The samples in `c_tests/files`, and saving.

use super::*;
use crate::ParseOptions;
use std::fs;

/// Each file in a `folder`, with the other fields of its line in `expected.tsv`.
fn samples(folder: &str) -> Vec<(Vec<u8>, Vec<String>)> {
    let folder = format!("{}/c_tests/files/{folder}", env!("CARGO_MANIFEST_DIR"));
    let table = fs::read_to_string(format!("{folder}/expected.tsv")).unwrap();
    let lines =
        table.lines().skip(1).map(|line| Vec::from_iter(line.split('\t').map(String::from)));
    lines.map(|fields| (fs::read(format!("{folder}/{}", fields[0])).unwrap(), fields)).collect()
}

#[test]
fn files_as_people_type_them() {
    let mut wrong = Vec::new();
    for (file, expected) in samples("typed") {
        let found = Grid::parse(file).map(|grid| {
            let ((m, n), rule) = (grid.size(), grid.options().rule);
            [m.to_string(), n.to_string(), grid.population().unwrap().to_string(), rule.to_string()]
        });
        if !found.as_ref().map_or(expected[1] != "read", |found| *found == expected[2..]) {
            wrong.push(format!("{expected:?}: {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The states in a `region`, as a digit each, with a `/` between rows.
fn digits(grid: &Grid, region: Region) -> String {
    let row =
        |row| region.columns().map(|column| grid.cell(row, column).unwrap().to_string()).collect();
    Vec::<String>::from_iter(region.rows().map(row)).join("/")
}

#[test]
fn files_that_were_once_misread() {
    let mut wrong = Vec::new();
    for (file, expected) in samples("reported") {
        let [_, verdict, fields @ .., says] = &expected[..] else { panic!("{expected:?}") };
        let found = Grid::parse(file).map(|grid| {
            let ((m, n), extent) = (grid.size(), grid.extent().unwrap());
            let corner = format!("{},{}", extent.row, extent.column);
            [grid.options().rule.to_string(), format!("{m},{n}"), corner, digits(&grid, extent)]
        });
        let is_right = match &found {
            Ok(found) => {
                verdict != "refuse" && fields.iter().zip(found).all(|(a, b)| a.is_empty() || a == b)
            }
            Err(error) => {
                let message = error.to_string().to_lowercase();
                verdict != "read"
                    && says.to_lowercase().split('|').any(|cause| message.contains(cause))
            }
        };
        if !is_right {
            wrong.push(format!("{expected:?}: {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_format_version_opens_whole() {
    for version in [1, 2] {
        let saves = samples(&format!("saves/{version}")).into_iter();
        for (mut file, expected) in saves.filter(|sample| !sample.1[0].ends_with("pickle")) {
            // The migration of CHANGELOG.md.
            if version == 1 && expected[3].starts_with("B0") {
                assert!(
                    Grid::parse(&file).unwrap_err().message().contains("'#C liblife version=1'")
                );
                file = [b"#C liblife version=1\n", &file[..]].concat();
            }
            let grid = Grid::parse(file).unwrap();
            let ((m, n), options) = (grid.size(), grid.options());
            let listed =
                live_cells(&grid).into_iter().map(|((y, x), state)| format!("{y},{x},{state}"));
            let cells = if version == 1 {
                digits(&grid, grid.frame())
            } else {
                Vec::from_iter(listed).join(" ")
            };
            let edges = if expected[4].is_empty() { "" } else { options.edges.name() };
            let found = format!("{m} {n} {} {edges} {} {cells}", options.rule, grid.generation());
            assert_eq!(found, expected[1..].join(" "), "{}", expected[0]);
        }
    }
}

#[test]
fn what_is_written() {
    let mut grid = Grid::parse("x = 3, y = 3, rule = B3/S23:T6,5\nbo$2bo$3o!").unwrap();
    let comment = "!liblife edges=torus size=6,5 rule=B3/S23 generation=0";
    assert_eq!(
        grid.format(Format::Cells),
        Ok(format!("{comment}\n......\n...O..\n....O.\n..OOO.\n......\n"))
    );
    grid.run(4).unwrap();
    let text = "#CXRLE Pos=0,0 Gen=4\nx = 3, y = 3, rule = B3/S23:T6,5\nbo$2bo$3o!\n";
    assert_eq!(grid.format(Format::Rle).unwrap(), text);
    let placed = Grid::parse("#CXRLE Pos=-7,1000\nx = 3, y = 1, rule = /2/3\nAB!").unwrap();
    assert!(placed.format(Format::Rle).unwrap().starts_with("#CXRLE Pos=-7,1000\n"));
    assert_eq!(placed.format(Format::Cells), Err(Error::TooFewStates));
}

#[test]
fn a_saved_run_continues_as_if_unbroken() {
    seeds(400, |rng, cpu| {
        let size = if rng.u8(..10) == 0 {
            pick(rng, &[(0, 0), (0, 4), (4, 0)])
        } else {
            any_size(rng, 20_000)
        };
        let options = Options { rule: any_rule(rng), edges: pick(rng, &Edges::ALL), threads: 0 };
        let mut grid = any_grid(rng, cpu, size, &options);
        grid.randomize(pick(rng, &[0.0, 0.0001, 0.01, 0.4, 0.99, 1.0]), rng.u64(..)).unwrap();
        grid.run(pick(rng, &[0, 1, 2, 30])).unwrap();
        let formats = [Format::Rle, Format::Macrocell, Format::Cells];
        let format = pick(rng, &formats[..if options.rule.states() == 2 { 3 } else { 2 }]);
        let text = grid.format(format).unwrap();
        let mut cells = text.lines().filter(|line| format == Format::Rle && !line.contains('='));
        assert!(cells.all(|line| line.len() <= 70 && !line.ends_with(|last: char| last.is_ascii_digit())));

        let asked = ParseOptions {
            size: pick(rng, &[None, Some(size)]).filter(|_| !grid.is_open()),
            ..Default::default()
        };
        let mut loaded =
            Grid::parse_with(&text, &asked).unwrap_or_else(|error| panic!("{error}: {text}"));
        assert_eq!(
            (loaded.size(), loaded.generation(), loaded.options()),
            (size, grid.generation(), &options)
        );
        assert!(loaded.format(format).unwrap() == text, "{text}");
        grid.run(5).unwrap();
        loaded.run(5).unwrap();
        assert!(live_cells(&loaded) == live_cells(&grid));
    });
}

#[test]
fn a_b0_torus_is_held_as_golly_holds_it() {
    let mut glider =
        Grid::parse("x = 3, y = 3, rule = B0123478/S01234678:T8,8\nbo$2bo$3o!").unwrap();
    glider.run(4).unwrap();
    assert_eq!(glider.population(), Ok(59));
    assert!(glider.format(Format::Rle).unwrap().ends_with("\nbo$2bo$3o!\n"));
}
