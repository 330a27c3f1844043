//! liblife from Rust: a board in place, then a gun on the endless plane.

const GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$\
                   2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

fn main() -> life::Result {
    let mut board = [[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]];
    life::step_rows(&mut board)?;
    board.iter().for_each(|[a, b, c]| println!("{a} {b} {c}"));

    let mut gun = life::Grid::parse(GUN)?;
    gun.run(1_000_000_000_000)?;
    println!("{}", gun.population()?);
    Ok(())
}
