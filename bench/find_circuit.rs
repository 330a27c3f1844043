//! The search that found the gates of B3/S23 in `src/rule/stencil/life.rs`.
//!
//! ```sh
//! cargo run --release --example find_circuit -- INPUTS [SEED]
//! ```
//!
//! `INPUTS` is 2 for gates that every CPU has, or 3 for AVX-512's. The search prints each circuit
//! that beats the last, and stops after a fixed number of moves, in under a minute.
//!
//! A circuit gets a cell and the counts of three rows of three cells: `a`, `b` and `c`, of which
//! `b` or `c` is the cell's own. Rows are stepped in pairs with the same `b` and `c`, so a gate that
//! needs only those is paid for once a pair, and any other twice.
//!
//! The search is a random walk among right circuits. A move rewires one gate in any way that keeps
//! the output right. Gates that the output no longer needs are free, and are rewired at random, so
//! that later moves have new signals to choose from.

use fastrand::Rng;

/// A signal's value in each of the 128 cases: two bits for each row's count, and one for the cell.
type Signal = u128;

const INPUTS: [&str; 7] = ["b.ones", "b.twos", "c.ones", "c.twos", "a.ones", "a.twos", "cell"];
/// The inputs before this one are shared by a pair of rows.
const FIRST_UNSHARED: usize = 4;
const SIGNALS: usize = 56;

/// Truth tables, whose bit `4 x + 2 y + z` is the output for inputs `x`, `y` and `z`.
const AND: u8 = 0xc0;
const OR: u8 = 0xfc;
const XOR: u8 = 0x3c;
const AND_NOT: u8 = 0x30;

#[derive(Clone, Copy, Default)]
struct Gate {
    table: u8,
    inputs: [usize; 3],
}

impl Gate {
    fn of_two(table: u8, x: usize, y: usize) -> Self {
        Self { table, inputs: [x, y, y] }
    }

    fn output(self, signals: &[Signal]) -> Signal {
        let [x, y, z] = self.inputs.map(|input| signals[input]);
        match self.table {
            AND => x & y,
            OR => x | y,
            XOR => x ^ y,
            AND_NOT => x & !y,
            table => (0..8)
                .filter(|row| table >> row & 1 == 1)
                .fold(0, |output, row| output | cases_of(row, [x, y, z])),
        }
    }
}

/// The cases in which three inputs spell `row`.
fn cases_of(row: u8, inputs: [Signal; 3]) -> Signal {
    let literal = |at: usize| if row >> (2 - at) & 1 == 1 { inputs[at] } else { !inputs[at] };
    literal(0) & literal(1) & literal(2)
}

fn signal(value: impl Fn([u32; 3], bool) -> bool) -> Signal {
    let case = |case: u32| value([case & 3, case >> 2 & 3, case >> 4 & 3], case >> 6 == 1);
    (0..128).map(|at| Signal::from(case(at)) << at).sum()
}

#[derive(Clone)]
struct Circuit {
    gates: [Gate; SIGNALS],
    /// The gates that the output needs, each after its inputs. The last is the output.
    order: Vec<usize>,
    signals: [Signal; SIGNALS],
}

impl Circuit {
    /// Two layers of full adders: right, but large.
    fn textbook() -> Self {
        let mut gates = Vec::from([Gate::default(); INPUTS.len()]);
        let mut gate = |table, x, y| {
            gates.push(Gate::of_two(table, x, y));
            gates.len() - 1
        };
        let [(one, carry), (two, four)] = [[0, 2, 4], [1, 3, 5]].map(|[x, y, z]| {
            let (either, both) = (gate(XOR, x, y), gate(AND, x, y));
            let other = gate(AND, either, z);
            (gate(XOR, either, z), gate(OR, both, other))
        });
        let (carry, two) = (gate(AND, carry, two), gate(XOR, carry, two));
        let four = gate(XOR, four, carry);
        let (low, high) = (gate(AND, one, two), gate(OR, one, two));
        let (three, four) = (gate(AND_NOT, low, four), gate(AND_NOT, four, high));
        let survives = gate(AND, four, 6);
        let output = gate(OR, three, survives);
        gates.resize(SIGNALS, Gate::default());

        let mut signals = [0; SIGNALS];
        for row in 0..3 {
            signals[2 * row] = signal(|counts, _| counts[row] % 2 == 1);
            signals[2 * row + 1] = signal(|counts, _| counts[row] >= 2);
        }
        signals[6] = signal(|_, cell| cell);
        let mut circuit = Self { gates: gates.try_into().ok().unwrap(), order: vec![], signals };
        circuit.sort(output);
        circuit
    }

    fn output(&self) -> usize {
        self.order[self.order.len() - 1]
    }

    fn sort(&mut self, output: usize) {
        self.order.clear();
        self.visit(output);
    }

    fn visit(&mut self, gate: usize) {
        if gate >= INPUTS.len() && !self.order.contains(&gate) {
            self.gates[gate].inputs.into_iter().for_each(|input| self.visit(input));
            self.signals[gate] = self.gates[gate].output(&self.signals);
            self.order.push(gate);
        }
    }

    /// A bit for each signal that depends on one of `sources`, or is one.
    fn depending_on(&self, mut sources: u64) -> u64 {
        for &gate in &self.order {
            let depends = self.gates[gate].inputs.iter().any(|input| sources >> input & 1 == 1);
            sources |= u64::from(depends) << gate;
        }
        sources
    }

    /// The gates for a pair of rows.
    fn cost(&self) -> usize {
        let unshared = self.depending_on(0b111 << FIRST_UNSHARED);
        self.order.iter().map(|gate| 1 + (unshared >> gate & 1) as usize).sum()
    }

    /// Rewires a gate at random, so that the output stays the same in the `possible` cases.
    fn rewire(&mut self, rng: &mut Rng, three_inputs: bool, possible: Signal) {
        let (gate, output) = (self.order[rng.usize(..self.order.len())], self.output());
        let later = self.depending_on(1 << gate);
        let mut flipped = self.signals;
        flipped[gate] = !flipped[gate];
        for &other in self.order.iter().filter(|&&other| other != gate) {
            flipped[other] = self.gates[other].output(&flipped);
        }
        let matters = (flipped[output] ^ self.signals[output]) & possible;
        let wanted = self.signals[gate];

        let mut usable: Vec<_> = (0..INPUTS.len()).chain(self.order.iter().copied()).collect();
        usable.retain(|signal| later >> signal & 1 == 0);
        let mut any = |usable: &[usize]| usable[rng.usize(..usable.len())];
        let needed = usable.len();
        for spare in (INPUTS.len()..SIGNALS).filter(|spare| !self.order.contains(spare)).take(12) {
            let table = [AND, OR, XOR, XOR, AND_NOT][any(&[0, 1, 2, 3, 4])];
            self.gates[spare] = Gate::of_two(table, any(&usable[..needed]), any(&usable));
            self.signals[spare] = self.gates[spare].output(&self.signals);
            usable.push(spare);
        }

        let mut choices = vec![self.gates[gate]];
        for &x in &usable {
            if gate != output && (self.signals[x] ^ wanted) & matters == 0 {
                let inputs = self.gates.iter_mut().flat_map(|gate| &mut gate.inputs);
                inputs.filter(|input| **input == gate).for_each(|input| *input = x);
                return self.sort(output);
            }
            for &y in &usable {
                if three_inputs {
                    let inputs = [x, y, any(&usable)];
                    let rows = |value: Signal| -> u8 {
                        let cases = |row| cases_of(row, inputs.map(|input| self.signals[input]));
                        (0..8).map(|row| u8::from(cases(row) & value & matters != 0) << row).sum()
                    };
                    if rows(wanted) & rows(!wanted) == 0 {
                        choices.push(Gate { table: rows(wanted), inputs });
                    }
                } else {
                    let gates = [AND, OR, XOR, AND_NOT].map(|table| Gate::of_two(table, x, y));
                    let fits = |gate: &Gate| (gate.output(&self.signals) ^ wanted) & matters == 0;
                    choices.extend(gates.into_iter().filter(fits));
                }
            }
        }
        self.gates[gate] = choices[rng.usize(..choices.len())];
        self.sort(output);
    }

    fn print(&self) {
        println!("\n{} gates for a pair of rows:", self.cost());
        let name = |signal: usize| INPUTS.get(signal).map_or(format!("g{signal}"), |&x| x.into());
        for &gate in &self.order {
            let [x, y, z] = self.gates[gate].inputs.map(name);
            let formula = match self.gates[gate].table {
                AND => format!("{x} & {y}"),
                OR => format!("{x} | {y}"),
                XOR => format!("{x} ^ {y}"),
                AND_NOT => format!("{x} & !{y}"),
                table => format!("table {table:#04x} of {x}, {y}, {z}"),
            };
            println!("  g{gate} = {formula}");
        }
    }
}

fn main() {
    let mut numbers = std::env::args().skip(1).map(|text| text.parse().expect("a number"));
    let three_inputs = numbers.next().expect("usage: find_circuit INPUTS [SEED]") == 3;
    let mut rng = Rng::with_seed(numbers.next().unwrap_or(1));
    // The cell is among the six that `b` and `c` count.
    let possible = signal(|[b, c, _], cell| if cell { b + c > 0 } else { b + c < 6 });
    let life = signal(|[b, c, a], cell| a + b + c == 3 || cell && a + b + c == 4);

    let (moves, temperature) = if three_inputs { (2_000_000, 0.6) } else { (3_000_000, 1.0) };
    let mut circuit = Circuit::textbook();
    let mut best = circuit.cost();
    for _ in 0..moves {
        let mut next = circuit.clone();
        next.rewire(&mut rng, three_inputs, possible);
        // A worse circuit is sometimes kept, since the way to a better one may lead through it.
        let worse = next.cost() as f64 - circuit.cost() as f64;
        if next.cost() <= best + 12 && rng.f64() < (-worse / temperature).exp() {
            circuit = next;
        }
        if circuit.cost() < best {
            assert_eq!((circuit.signals[circuit.output()] ^ life) & possible, 0);
            best = circuit.cost();
            circuit.print();
        }
    }
}
