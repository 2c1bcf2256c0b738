//! Which way a shortest path may go on from a cell, given the way it came.

use crate::space::{Diagonal, Direction};

/// The steps to try, as a mask of [`Direction::bit`], given the cell's `open` neighbours.
#[inline]
pub(super) fn onward(rule: Diagonal, arrival: Direction, open: u8) -> u8 {
    static TABLES: [[[u8; 256]; 8]; 4] = {
        let mut tables = [[[0; 256]; 8]; 4];
        let mut entry = 0;
        while entry < 4 * 8 * 256 {
            let (rule, arrival) = (entry / 256 / 8, Direction::from_index(entry / 256));
            tables[rule][arrival.index()][entry % 256] = work_out(Diagonal::ALL[rule], arrival, entry as u8);
            entry += 1;
        }
        tables
    };
    TABLES[rule as usize][arrival.index()][usize::from(open)]
}

/// Whether a wall gives a path that came diagonally a way on that it would not have in the open.
#[inline]
pub(super) fn is_forced(rule: Diagonal, arrival: Direction, open: u8) -> bool {
    onward(rule, arrival, open) & !work_out(rule, arrival, u8::MAX) != 0
}

const fn work_out(rule: Diagonal, arrival: Direction, open: u8) -> u8 {
    const fn bit(dx: i32, dz: i32) -> u8 {
        Direction::of(dx, dz).bit()
    }
    const fn if_blocked(open: u8, neighbour: u8, ways: u8) -> u8 {
        if open & neighbour == 0 { ways } else { 0 }
    }
    let (dx, dz) = arrival.offset();
    let cuts_corners = rule.allows(true, false);
    let turns = if arrival.is_diagonal() {
        let round_corners = if_blocked(open, bit(-dx, 0), bit(-dx, dz)) | if_blocked(open, bit(0, -dz), bit(dx, -dz));
        bit(dx, 0) | bit(0, dz) | if cuts_corners { round_corners } else { 0 }
    } else if dx == 0 && matches!(rule, Diagonal::Never) {
        bit(1, 0) | bit(-1, 0)
    } else if cuts_corners {
        if_blocked(open, bit(dz, dx), bit(dx + dz, dz + dx)) | if_blocked(open, bit(-dz, -dx), bit(dx - dz, dz - dx))
    } else {
        if_blocked(open, bit(dz - dx, dx - dz), bit(dz, dx) | bit(dx + dz, dz + dx))
            | if_blocked(open, bit(-dz - dx, -dx - dz), bit(-dz, -dx) | bit(dx - dz, dz - dx))
    };
    (arrival.bit() | turns) & rule.legal_steps(open)
}
