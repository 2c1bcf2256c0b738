//! Failures, as Erlang sees them. `lib_path_error` puts the reasons in sentences.

use lib_path_core::MapError;
use lib_path_core::format::Value;
use lib_path_core::meter::Stop;
use rustler::{Encoder, Env, NifResult, Term};

use crate::terms::CellTerm;

mod atoms {
    rustler::atoms! { empty_map, too_large, out_of_range, too_many_costs, wrong_length, bad_value, off_map, bad_map }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Returned as `{error, Reason}`.
    #[error(transparent)]
    Map(#[from] MapError),
    /// Raised.
    #[error("too much scratch memory, or too large an answer")]
    SystemLimit,
}

/// Only a path has a budget or a timeout, and it reports those itself.
impl From<Stop> for Error {
    fn from(_: Stop) -> Self {
        Self::SystemLimit
    }
}

impl Error {
    pub fn deliver(self, env: Env<'_>) -> NifResult<Term<'_>> {
        match self {
            Self::Map(error) => Ok(env.error_tuple(reason(env, &error))),
            Self::SystemLimit => Err(rustler::Error::RaiseAtom("system_limit")),
        }
    }
}

fn reason<'a>(env: Env<'a>, error: &MapError) -> Term<'a> {
    match *error {
        MapError::Empty => atoms::empty_map().encode(env),
        MapError::TooLarge { width, height } => (atoms::too_large(), width, height).encode(env),
        MapError::OutOfRange(origin) => (atoms::out_of_range(), CellTerm(origin)).encode(env),
        MapError::TooManyCosts => atoms::too_many_costs().encode(env),
        MapError::WrongLength { expected, actual } => (atoms::wrong_length(), expected, actual).encode(env),
        MapError::UnknownValue { value, cell } => {
            let value = match value {
                Value::Integer(integer) => integer.encode(env),
                Value::Character(character) => [u32::from(character)].encode(env),
            };
            (atoms::bad_value(), value, CellTerm(cell)).encode(env)
        }
        MapError::OffMap(place) => (atoms::off_map(), place + 1).encode(env),
        _ => (atoms::bad_map(), error.to_string()).encode(env),
    }
}
