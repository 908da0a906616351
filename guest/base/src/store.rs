//! The store capability.

use crate::{Code, Error, Result};

/// The raw store. The core reaches it only through [`crate::records::Records`], which redacts.
pub trait Store {
    fn get(&self, table: &str, key: &str) -> Result<Option<String>, StoreError>;
    fn scan(&self, range: &Range) -> Result<Vec<Row>, StoreError>;
    fn commit(&self, batch: &RawBatch) -> Result<bool, StoreError>;
    fn purge(&self) -> Result<(), StoreError>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    pub key: String,
    pub value: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Range {
    pub table: String,
    pub prefix: String,
    pub after: Option<String>,
    pub reverse: bool,
    pub limit: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cell {
    pub table: String,
    pub key: String,
    pub value: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    pub table: String,
    pub prefix: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RawBatch {
    pub expects: Vec<Cell>,
    pub clears: Vec<Span>,
    pub writes: Vec<Cell>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StoreError {
    Unavailable(String),
    TooNew(String),
    Denied(String),
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Unavailable(message) => Self::new(Code::StorageError, message),
            StoreError::TooNew(message) => Self::new(Code::SchemaVersionUnsupported, message),
            StoreError::Denied(message) => Self::new(Code::PermissionDenied, message),
        }
    }
}
