//! Every way to search, beside a Dijkstra's search of the tests' own.

mod answers;
mod cases;
mod methods;
mod pauses;
mod preparing;
mod scene;
mod scenes;
mod visible;
mod world;
