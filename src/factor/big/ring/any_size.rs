//! One lane of any size, by `dashu`. Every result is allocated, which matters little above 512
//! bits.

use dashu_int::monty::{Montgomery, MontgomeryRepr};

use super::Ring;
use crate::factor::Number;

impl<'a> Ring for &'a MontgomeryRepr {
    type Residue = Montgomery<'a>;

    fn load(&self, values: &[Number]) -> Self::Residue {
        self.reduce(values[0].clone())
    }

    fn lanes(&self, a: &Self::Residue) -> Vec<Number> {
        vec![a.residue()]
    }

    fn one(&self) -> Self::Residue {
        self.reduce(1u8)
    }

    fn add(&self, a: &Self::Residue, b: &Self::Residue) -> Self::Residue {
        a + b
    }

    fn sub(&self, a: &Self::Residue, b: &Self::Residue) -> Self::Residue {
        a - b
    }

    fn mul(&self, a: &Self::Residue, b: &Self::Residue) -> Self::Residue {
        a * b
    }

    fn square(&self, a: &Self::Residue) -> Self::Residue {
        a.sqr()
    }
}
