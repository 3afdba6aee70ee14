//! What the name of a column, or of a key, stands for.

use crate::cli::solve::row::Field;

#[derive(Default)]
pub struct Names {
    /// The target's name, from `--column`.
    pub column: Option<String>,
}

impl Names {
    #[inline]
    pub fn field(&self, name: &str) -> Option<Field> {
        match &self.column {
            None => name.parse().ok(),
            Some(column) if same(name, column.trim()) => Some(Field::Target),
            Some(_) => name.parse().ok().filter(|&field| field != Field::Target),
        }
    }

    pub fn target(&self) -> &str {
        self.column.as_deref().unwrap_or(Field::Target.into())
    }
}

fn same(name: &str, other: &str) -> bool {
    name.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}
