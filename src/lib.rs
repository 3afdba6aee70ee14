//! Solves two-player multiplication games under perfect play.

mod cache;
mod factor;
mod game;
