//! Packs a tick's report for `lib_path_report`, which makes its lists where the VM can preempt it.
//! They are packed backward, but for the moves, which views refer to by number.

use lib_path_core::crowd::{Obstacle, Report};
use lib_path_core::space::Cell;
use lib_path_core::work::Meter;

const ITEMS_AT_ONCE: usize = 1024;

fn cell(cell: Cell) -> [u8; 8] {
    let mut bytes = [0; 8];
    bytes[..4].copy_from_slice(&(cell.x as i32).to_ne_bytes());
    bytes[4..].copy_from_slice(&(cell.z as i32).to_ne_bytes());
    bytes
}

fn count(items: usize) -> [u8; 8] {
    (items as u64).to_ne_bytes()
}

async fn put_all<const WIDTH: usize, const FIELDS: usize>(
    bytes: &mut Vec<u8>,
    mut items: impl Iterator<Item = [[u8; WIDTH]; FIELDS]>,
    meter: &mut Meter,
) {
    loop {
        let before = bytes.len();
        items.by_ref().take(ITEMS_AT_ONCE).for_each(|item| bytes.extend_from_slice(item.as_flattened()));
        meter.pace((bytes.len() - before) / 256 + 1).await;
        if bytes.len() - before < ITEMS_AT_ONCE * WIDTH * FIELDS {
            return;
        }
    }
}

/// It can't fail: the tick has happened, and has counted this memory.
pub async fn pack_report(report: &Report, meter: &mut Meter) -> Vec<u8> {
    let Report { steps, arrived, stuck, moves, watchers, entered, moved, left } = report;
    let mut keys = 0;
    for (_, obstacle) in stuck.iter() {
        keys += if let Obstacle::Block(key) = obstacle { key.len() } else { 0 };
        meter.pace(1).await;
    }
    let words = 4 + 4 * (steps.len() + watchers.len()) + 3 * (stuck.len() + moves.len()) + 2 * entered.len();
    let mut packed = Vec::with_capacity(8 * (words + arrived.len() + left.len()) + 4 * moved.len() + keys);
    let bytes = &mut packed;
    bytes.extend([steps.len(), arrived.len(), moves.len(), stuck.len()].map(count).as_flattened());
    let steps = steps
        .iter()
        .rev()
        .map(|step| [step.id.to_ne_bytes(), cell(step.from), cell(step.to), step.ticks.to_ne_bytes()]);
    put_all(bytes, steps, meter).await;
    put_all(bytes, arrived.iter().rev().map(|id| [id.to_ne_bytes()]), meter).await;
    put_all(bytes, moves.iter().map(|seen| [seen.id.to_ne_bytes(), cell(seen.to), seen.ticks.to_ne_bytes()]), meter)
        .await;
    for (id, obstacle) in stuck.iter().rev() {
        let (tag, number, key) = match obstacle {
            Obstacle::Unreachable => (0, 0, &[][..]),
            Obstacle::BlockedGoal => (1, 0, &[][..]),
            Obstacle::NotFound => (2, 0, &[][..]),
            Obstacle::Member(other) => (3, *other, &[][..]),
            Obstacle::Block(key) => (4, key.len() as i64, &**key),
        };
        bytes.extend([*id, tag, number].map(i64::to_ne_bytes).as_flattened());
        bytes.extend_from_slice(key);
        meter.pace(1 + key.len() / 256).await;
    }
    let (mut entered, mut moved, mut left) = (entered.iter().rev(), moved.iter().rev(), left.iter().rev());
    for watcher in watchers.iter().rev() {
        bytes.extend(watcher.id.to_ne_bytes());
        bytes.extend([watcher.entered, watcher.moved, watcher.left].map(count).as_flattened());
        put_all(bytes, entered.by_ref().take(watcher.entered).map(|(id, at)| [id.to_ne_bytes(), cell(*at)]), meter)
            .await;
        put_all(bytes, moved.by_ref().take(watcher.moved).map(|place| [place.to_ne_bytes()]), meter).await;
        put_all(bytes, left.by_ref().take(watcher.left).map(|id| [id.to_ne_bytes()]), meter).await;
    }
    packed
}
