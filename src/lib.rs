//! Solves two-player multiplication games under perfect play.

mod factor;
mod game;
