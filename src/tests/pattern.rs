//! Pattern files, in each form that people write them.

use super::*;
use crate::{ParseError, ParseOptions};

const GLIDER: &str = ".O./..O/OOO";

fn read(text: &[u8], size: Option<(usize, usize)>) -> Result<Grid, ParseError> {
    Grid::parse_with(text, &ParseOptions { size, ..Default::default() })
}

fn load(text: impl AsRef<[u8]>, size: Option<(usize, usize)>) -> Grid {
    let text = text.as_ref();
    read(text, size).unwrap_or_else(|error| panic!("{}: {error}", text.escape_ascii()))
}

#[track_caller]
fn assert_shows(text: &str, size: Option<(usize, usize)>, rows: &str) {
    assert_eq!(cells_of(&load(text, size)), picture(rows), "{text:?}");
}

#[test]
fn a_glider_in_every_form() {
    let forms = [
        "x = 3, y = 3, rule = B3/S23\nbob$2bo$3o!\n",
        "#N Glider\n\n#C x = 9\nx=3,y=3\nbo$2bo$\n#C among the data\n\n3o!and the rest 7o",
        "X = 3 , Y = 3 , Rule = life\n  b o $ 2b\n\to$3 o",
        "x = 0, y = 0\n.A$2.x$oyz!",
        "x = 2, y = 1, rule = 23/3\nbo$0\n2bo$3o!",
        "x = 3, y = 3, rule = LifeHistory\nBAD$2.C$AEo!",
        "#r 23/3\n#R -1 -1\nbo$2bo$3o!",
        "#CXRLE Pos=1000,-7 Future=yes\nbo$2bo$3o!",
        ".o$..o$ooo",
        "bo$2bo$3o2!",
        "!Name: Glider\n!\n.O.\n..O\nOOO\n",
        "\n!Name: Glider\n\n! Costs $3!\n.*\n..o  \n! among the rows\nOOO",
        "    .O\n    ..O\n    OOO",
        ".o.\n..o\nooo",
        "#Life 1.05\n#D A glider\n#N\n#P -1 -1\n.*\n..*\n#P -1 1\n***\n",
        "#Life 1.05\n#P\n.*\n..*\n\n***",
        ".O.\n..O\nOOO\n\n  \n",
        "#P 5 5\n.*\n..*\n***\n",
        "[[0,1,0],[0,0,1],[1,1,1]]",
        "board = np.array([[0., 1., 0.],\n  [0., 0., 1.],\n  [1., 1., 1.]], dtype=float32)",
        "{{0, 1, 0},\n {0, 0, 1},\n {1, 1, 1}};",
        "[[False  True False]\n [False False  True]\n [ True  True  True]]",
        "0;1;0\n0;0;1\n1;1;1",
        "3 3\n0\t1\t0\n0\t0\t1\n1\t1\t1",
        ".#.\n..#\n###",
        "b,o,b\nb,b,o\no,o,o",
        "Glider 1\n# 3 x 3\n,0,1,2\n7,0,1,0\n8,0,0,1\n9,1,1,1\n,,,",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,1,0\n\"2\",0,0,1\n\"3\",1,1,1",
        "\"V1\" \"V2\" \"V3\"\n\"1\" FALSE TRUE FALSE\n\"2\" FALSE FALSE TRUE\n\"3\" TRUE TRUE TRUE",
        "   0  1  2\n0  0  1  0\n1  0  0  1\n2  1  1  1",
        "row;1;2;3\nfirst;0;1;0\nsecond;0;0;1\nthird;1;1;1",
        "My board\n0 1 0\n0 0 1\n1 1 1",
        "X1\tX2\tX3\n0\t1\t0\n0\t0\t1\n1\t1\t1",
        ",a,b,c\n,0,1,0\n,0,0,1\n,1,1,1",
        "#######\n.O.\n..O\nOOO\n# the end",
        "Try this:\n[code]x = 3, y = 3, rule = B3/S23\nbo$2bo$3o![/code]\nNice, isn't it?",
        "x = 3, y = 3, rule = B3/S23, color = red bo$2bo$3o!",
        "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#L .A$..A$\n#L 3A",
        "#Life 1.06\n0 -1\n1 0\n-1 1\n\n0\t1\n+1 1\n0 1",
    ];
    for form in forms {
        let utf16 = |bytes: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{form}").encode_utf16().flat_map(bytes).collect()
        };
        let mut files: Vec<Vec<u8>> = vec![utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
        files.extend(["\n", "\r\n", "\r", "\r\r\n"].map(|end| form.replace('\n', end).into()));
        files.extend([format!("\u{feff}{form}").into(), format!("{form}\0").into()]);
        files.push([b"#C Caf\xe9\n", form.as_bytes()].concat());
        for file in files {
            let grid = load(&file, None);
            assert_eq!(cells_of(&grid), picture(GLIDER), "{}", file.escape_ascii());
            assert_eq!((grid.options().rule, grid.generation()), (Rule::LIFE, 0));
        }
    }
}

#[test]
fn sizes_and_positions() {
    assert_shows("x = 4, y = 3\n$bo!", None, "..../.O../....");
    assert_shows("o3$o2$!", None, "O/././O");
    assert_shows("!\n\nO\n\n..O\n", None, ".../O../.../..O");
    assert_shows("x = 1, y = 1\no!", Some((2, 5)), "...../..O..");
    assert_shows("x = 3, y = 1\no!", Some((1, 5)), ".O...");
    assert_shows("x = 900, y = 1\n70bo!", Some((1, 3)), ".O.");
    assert_shows("x = 2, y = 1, rule = B3/S23:P5,2\n2o!", None, "...../.OO..");
    assert_shows("x = 1, y = 1, rule = B3/S23:t2\no!", None, "../.O");
    assert_shows("#Life 1.06\n#R 23/3:P3,2\n-1 -1", None, "O../...");
    assert_shows("#MCell 4\n#BOARD 4x4\n#L $$2.2A", None, "..../..../.OO./....");
    let placed = "#CXRLE Pos=-2,-1\nx = 1, y = 1, rule = B3/S23:T4,3\no!";
    assert_shows(placed, None, "O.../..../....");
    assert_shows(placed, Some((3, 4)), "O.../..../....");
    assert_shows(placed, Some((1, 3)), ".O.");
    for empty in ["x = 0, y = 0\n!", "!Name: nothing", "#Life 1.06\n"] {
        assert!(load(empty, None).frame().is_empty());
    }
    assert_eq!(load("x = 65536, y = 65536\no!", None).population(), Ok(1));
    assert_eq!(load("o99999$99999bo!", Some((100_000, 100_000))).population(), Ok(2));
}

#[test]
fn a_first_row_that_could_be_states_is_a_row() {
    assert_shows("0,1\n1,1", None, ".O/OO");
    assert_shows("Block\n0,1\n1,1", None, ".O/OO");
    assert_shows("Board 1\n0 1\n1 1", None, ".O/OO");
    assert_shows("3 2\n##\n#.\n..", None, "OO/O./..");
    assert_shows(",0,1\n,1,1", None, ".O/OO");
    assert_shows(",0,1\n0,0,1\n1,1,1", None, ".O/OO");
    let states = load("!Rule: /2/4\n0,1,2,3\n3,0,0,0", None);
    assert_eq!((states.size(), states.cell(0, 3)), ((2, 4), Ok(3)));
}

#[test]
fn macrocell_files_of_other_programs() {
    let timeline = "[M2] (golly 4.2)\n#G 9\n#FRAMES 2 5 2^1\n***$\n4 0 0 0 1\n#FRAME 0 2\n*$\n4 3 0 0 0\n#FRAME 1 4\n4 0 3 0 0";
    let grid = load(timeline, None);
    assert_eq!((cells_of(&grid), grid.generation()), (picture("OOO"), 5));
    // Golly runs a rule that has a count of states by an algorithm whose leaves are 2 x 2.
    let text = load("x = 1, y = 1, rule = 23/3/2\no!", None).format(Format::Macrocell).unwrap();
    assert!(text.contains("\n1 0 0 1 0\n") && load(&text, None).population() == Ok(1), "{text}");
}

#[test]
fn a_comment_of_ours_gives_way_to_the_rule() {
    for (comment, board, edges, size) in [
        ("edges=dead size=5,5", ":T8,7", Edges::Torus, (7, 8)),
        ("edges=torus size=5,5", "", Edges::Open, (1, 1)),
        ("edges=torus size=0,5", "", Edges::Torus, (5, 0)),
    ] {
        let cells = if size.1 == 0 { "" } else { "o" };
        let grid =
            load(format!("#C liblife {comment}\nx = 1, y = 1, rule = Life{board}\n{cells}!"), None);
        assert_eq!((grid.options().edges, grid.size()), (edges, size));
    }
}

#[test]
fn a_b0_board_means_what_its_mark_says() {
    let text = |mark: &str, rule: &str| {
        format!("#CXRLE Pos=0,0\n{mark}x = 1, y = 1, rule = {rule}3,3\no!")
    };
    let population = |mark, rule| {
        read(text(mark, rule).as_bytes(), None).map(|grid| grid.population().unwrap()).ok()
    };
    let marks = ["", "#C liblife version=1\n", "#C liblife version=2\n"];
    assert_eq!(marks.map(|mark| population(mark, "B0/S8:T")), [None, Some(1), Some(8)]);
    assert_eq!(marks.map(|mark| population(mark, "B0/S:P")), [None, Some(1), Some(1)]);
    // The background is dead at this generation, so both meanings agree.
    assert_eq!(marks.map(|mark| population(mark, "B0/S:T")), [Some(1); 3]);
}

#[test]
fn gzip_members_are_joined() {
    let member = |text: &[u8]| {
        let config = zlib_rs::DeflateConfig { window_bits: 16 + 15, ..Default::default() };
        zlib_rs::compress_slice(&mut [0; 999], text, config).0.to_vec()
    };
    let rows = "o$".repeat(9000);
    let file =
        [member(b"x = 1, y = 1\n"), member(b""), member(rows.as_bytes()), member(b"o!")].concat();
    for zeroes in [0, 1, 3, 500] {
        assert_eq!(load([&file[..], &vec![0; zeroes]].concat(), None).population(), Ok(9001));
    }
    assert!((2..8).all(|cut| read(&file[..file.len() - cut], None).is_err()));
}

#[test]
fn a_header_may_have_any_number_of_fields() {
    let text = format!("x = 1, y = 1{}, rule = HighLife\no!", ",a=b".repeat(300_000));
    assert_eq!(load(text, None).options().rule, rule("B36/S23"));
}

#[test]
fn rules_edges_and_generations() {
    let high_life = rule("B36/S23");
    for text in [
        "#r 23/36\no!",
        "#R 23/36\no!",
        "#r 2/2\nx=1,y=1,rule=b36/s23\no!",
        "#Life 1.05\n#R 23/36\n*",
    ] {
        assert_eq!(load(text, None).options().rule, high_life);
    }
    let grid =
        load("#CXRLE Gen=18446744073709551615 Pos=0,0\nx = 1, y = 1, rule = 23/36:T7,5\no!", None);
    assert_eq!((grid.options().rule, grid.options().edges), (high_life, Edges::Torus));
    assert_eq!(grid.generation(), u64::MAX);
    assert_eq!(load("#CXRLE Gen=9\nx=1,y=1\n!", None).settle(5).unwrap().unwrap().start, 9);
}

#[test]
fn refusals_name_the_cause_and_place() {
    type Case = (&'static [u8], Error, (usize, usize), &'static str);
    #[rustfmt::skip]
    let cases: &[Case] = &[
        (b"", Error::BadPattern, (0, 0), "empty"),
        (b"0 1 0\n0 1\n1 1 1", Error::BadPattern, (2, 1), "2 cells"),
        (b"[[0,1],\n[2,0]]", Error::BadPattern, (2, 2), "'2'"),
        (b"inf,1\n0,1", Error::BadPattern, (1, 1), "'inf'"),
        (b"nan,nan\n0,1", Error::BadPattern, (1, 1), "'nan'"),
        (b"NA 1 0\n0 1 0", Error::BadPattern, (1, 1), "'NA'"),
        (b"#DIV/0!,1\n0,1", Error::BadPattern, (1, 1), "'#DIV/0!'"),
        (b"0,1\n#REF!,#REF!\n0,1", Error::BadPattern, (2, 1), "'#REF!'"),
        (b"0,1\nthe end", Error::BadPattern, (2, 1), "'the'"),
        (b".Oab.\n.O...", Error::BadPattern, (1, 3), "'a'"),
        (b"1,2\n1,1\n1,0", Error::BadPattern, (1, 3), "coordinates"),
        (b"x,y\n0,0\n0,1", Error::BadPattern, (1, 1), "coordinates"),
        (b"1\t\t1\n1\t1\t1", Error::BadPattern, (1, 3), "empty"),
        (b"\t1\t1\t\n\t1\t1\t", Error::BadPattern, (1, 1), "empty"),
        (b"!Name: nothing\nhello world", Error::BadPattern, (2, 1), "not a pattern"),
        (b"\t1\t1\n1\t1", Error::BadPattern, (2, 1), "empty"),
        (b"[M2]\n*$\n**$\n4 0 0 0 2", Error::BadPattern, (4, 10), "cut short"),
        (b"[M2]\n#FRAMES 2 0 2^0\n*$", Error::BadPattern, (3, 3), "cut short"),
        (b"#MCell 4.20\n#L A$\nthe end", Error::BadPattern, (3, 1), "'#L'"),
        (b"!\n3.2O\n2O", Error::UnsupportedFormat, (2, 1), "dbLife"),
        (b"#P\n**\n#I :block 5 -3", Error::UnsupportedFormat, (3, 1), "Xlife"),
        (b"[M2]\n#R B0/S:P9,9\n*$", Error::BadPattern, (1, 1), "version=1"),
        (b"XO\nOX", Error::BadPattern, (1, 1), "either"),
        (b"x = 30, y = 1\n2 3o!", Error::BadPattern, (2, 1), "space"),
        (b"#CXRLE Pos=0,0\nx = 3, y = 1\n2o", Error::BadPattern, (3, 3), "cut short"),
        (b"[M2]\n4 1 0 0 0", Error::BadPattern, (2, 3), "earlier line"),
        (b"#MCell 4.20\n#GAME Cyclic CA\n#L A", Error::UnsupportedRule, (2, 7), "Cyclic"),
        (b"#C only this", Error::BadPattern, (0, 0), "all comments"),
        (b"\nhello world", Error::BadPattern, (2, 1), "not a pattern"),
        (b"box", Error::BadPattern, (1, 1), "not a pattern"),
        (b"\x1b[2J", Error::BadPattern, (1, 1), "'\\x1b"),
        (b"\x1f\x8b\x08", Error::BadPattern, (0, 0), "gzip"),
        (b"PK\x03\x04", Error::UnsupportedFormat, (0, 0), "zip"),
        (b"x = 3, y = 3\r\nbo$\r\n2b?!", Error::BadPattern, (3, 3), "'?!'"),
        (b"x = 3, y = 3\noB!", Error::BadPattern, (2, 2), "state"),
        (b"x = 3, y = 3\nbo$12", Error::BadPattern, (2, 4), "cut short"),
        (b"x = 3, y = 3\n0o!", Error::BadPattern, (2, 1), "count is 0"),
        (b"x = 3\no!", Error::BadPattern, (1, 6), "height"),
        (b"x = ?3, y = 3\no!", Error::BadPattern, (1, 5), "a number"),
        (b"x = 3, y = 3\nbo$2bo", Error::BadPattern, (2, 7), "2 of its 3 rows"),
        (b"#CXRLE Gen=1,000\no!", Error::BadPattern, (1, 13), "',000'"),
        (b"#CXRLE Gen=18446744073709551616\no!", Error::GenerationOverflow, (1, 12), "2^64"),
        (b".O.\n.X.", Error::BadPattern, (2, 2), "'X'"),
        (b" O.\n  O\nOOO", Error::BadPattern, (2, 1), "indented"),
        (b"#Life 1.06\n1 2 3", Error::BadPattern, (2, 5), "end of the line"),
        (b"x=1,y=1,rule=B9/S\no!", Error::BadRule, (1, 14), "a 9"),
        (b"x=1,y=1,rule=R5,C0,M1\no!", Error::UnsupportedRule, (1, 14), "Larger than Life"),
        (b"x=1,y=1,rule=WireWorld\nC!", Error::UnsupportedRule, (1, 14), "'WireWorld'"),
        (b"x=1,y=1,rule=LifeHistory\nAF!", Error::UnsupportedRule, (2, 2), "state 6"),
        (b"x=1,y=1,rule=Life:K5*,5\no!", Error::UnsupportedTopology, (1, 19), "Klein"),
        (b"x=1,y=1,rule=Life:C5,5\no!", Error::UnsupportedTopology, (1, 19), "cross-surface"),
        (b"x=1,y=1,rule=Life:S5\no!", Error::UnsupportedTopology, (1, 19), "sphere"),
        (b"x=1,y=1,rule=Life:T30+5,20\no!", Error::UnsupportedTopology, (1, 19), "shifted"),
        (b"x=1,y=1,rule=Life:T0,20\no!", Error::UnsupportedTopology, (1, 19), "infinite"),
        (b"x=1,y=1,rule=Life:P20,0\no!", Error::UnsupportedTopology, (1, 19), "infinite"),
        (b"x=3,y=1,rule=Life:P2,2\n3o!", Error::DoesNotFit, (0, 0), "1 rows by 3 columns"),
        (b"#CXRLE Pos=1,0\nx=1,y=1,rule=Life:P2,2\no!", Error::DoesNotFit, (0, 0), "position"),
        (b"x = 1, y = 1, rule = Life:P65537,65536\no!", Error::PatternTooLarge, (0, 0), "65536 rows by 65537"),
        (b"2147483648o!", Error::PatternTooLarge, (0, 0), "2^28 live cells"),
        (b"b99999999999999999999o!", Error::PatternTooLarge, (1, 2), "2^60"),
        (b"999999999999999999$999999999999999999$o", Error::PatternTooLarge, (0, 0), "2^60"),
        (b"#Life 1.06\n-9223372036854775808 0", Error::PatternTooLarge, (2, 2), "2^60"),
    ];
    let mut wrong = Vec::new();
    for &(text, status, place, cause) in cases {
        let failure = read(text, None).err().unwrap_or(Error::Internal.into());
        let found = (failure.kind, (failure.line, failure.column));
        if !failure.message().contains(cause) || found != (status, place) {
            wrong.push(format!("{}: {failure:?}", text.escape_ascii()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    for size in [(2, 3), (3, 2), (0, 3)] {
        let failure = read(b"bo$2bo$3o!", Some(size)).err().unwrap();
        assert_eq!(failure.kind, Error::DoesNotFit);
    }
}
