use proctor_base::ports::{self, Store as _};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::Host;
use super::wit::records::{self, Batch, Cell, Range, Row, Span, Store, StoreError};

type Answer<T> = Result<Result<T, StoreError>>;

impl records::Host for Host {}

impl records::HostStore for Host {
    fn get(
        &mut self,
        store: Resource<Store>,
        table: String,
        key: String,
    ) -> Answer<Option<String>> {
        Ok(self
            .table
            .get(&store)?
            .get(&table, &key)
            .map_err(Into::into))
    }

    fn scan(
        &mut self,
        store: Resource<Store>,
        Range {
            table,
            prefix,
            after,
            reverse,
            limit,
        }: Range,
    ) -> Answer<Vec<Row>> {
        let found = self.table.get(&store)?.scan(&ports::Range {
            table,
            prefix,
            after,
            reverse,
            limit,
        });
        Ok(found
            .map(|rows| {
                rows.into_iter()
                    .map(|ports::Row { key, value }| Row { key, value })
                    .collect()
            })
            .map_err(Into::into))
    }

    fn commit(&mut self, store: Resource<Store>, batch: Batch) -> Answer<bool> {
        let cell = |Cell { table, key, value }| ports::Cell { table, key, value };
        let batch = ports::RawBatch {
            expects: batch.expects.into_iter().map(cell).collect(),
            clears: batch
                .clears
                .into_iter()
                .map(|Span { table, prefix }| ports::Span { table, prefix })
                .collect(),
            writes: batch.writes.into_iter().map(cell).collect(),
        };
        Ok(self.table.get(&store)?.commit(&batch).map_err(Into::into))
    }

    fn purge(&mut self, store: Resource<Store>) -> Answer<()> {
        Ok(self.table.get(&store)?.purge().map_err(Into::into))
    }

    fn drop(&mut self, _: Resource<Store>) -> Result<()> {
        Ok(())
    }
}

impl From<ports::StoreError> for StoreError {
    fn from(error: ports::StoreError) -> Self {
        match error {
            ports::StoreError::Unavailable(message) => Self::Unavailable(message),
            ports::StoreError::TooNew(message) => Self::TooNew(message),
            ports::StoreError::Denied(message) => Self::Denied(message),
        }
    }
}
