//! Terms that outlive the call that brought them.

use std::sync::Mutex;

use rustler::{Binary, Decoder, NifResult, OwnedEnv, Term};

/// A private copy of a term, which any thread may read.
pub struct KeptTerm {
    term: Term<'static>,
    /// Owns the term. Never locked: the mutex only says that nothing more is built in it.
    _env: Mutex<OwnedEnv>,
}

impl KeptTerm {
    pub fn new(term: Term) -> Self {
        let env = OwnedEnv::new();
        Self { term: env.run(|own| term.in_env(own)), _env: Mutex::new(env) }
    }

    /// Compares as `=:=` does.
    #[inline]
    #[expect(
        unsafe_code,
        reason = "Rustler compares only terms of one environment, and a copy would cost every lookup"
    )]
    pub fn is(&self, other: Term) -> bool {
        // SAFETY: both terms are alive, and the VM compares terms of any two environments.
        unsafe { rustler::sys::enif_is_identical(self.term.as_c_arg(), other.as_c_arg()) != 0 }
    }

    pub fn copy_to<'a>(&self, env: rustler::Env<'a>) -> Term<'a> {
        self.term.in_env(env)
    }
}

/// A binary's bytes. A large binary is shared with the VM, not copied.
pub struct KeptBytes(Storage);

enum Storage {
    Copied(Vec<u8>),
    /// Boxed, since every call moves a few of these about.
    Shared(Box<Shared>),
}

/// `bytes` lives only as long as its owner, so it leaves this file only as a borrow of both.
struct Shared {
    bytes: &'static [u8],
    _owner: KeptTerm,
}

impl KeptBytes {
    const LARGEST_COPIED: usize = 4096;

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &self.0 {
            Storage::Copied(bytes) => bytes,
            Storage::Shared(shared) => shared.bytes,
        }
    }
}

impl Decoder<'_> for KeptBytes {
    #[inline]
    fn decode(term: Term) -> NifResult<Self> {
        let binary = Binary::from_term(term)?;
        if binary.len() <= Self::LARGEST_COPIED {
            return Ok(Self(Storage::Copied(binary.to_vec())));
        }
        let owner = KeptTerm::new(term);
        Ok(Self(Storage::Shared(Box::new(Shared { bytes: Binary::from_term(owner.term)?.as_slice(), _owner: owner }))))
    }
}
