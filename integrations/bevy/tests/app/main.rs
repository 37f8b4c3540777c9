//! Plays effects in real Bevy apps that have no window.

mod cameras;
mod lifecycle;
mod lighting;
mod loading;
mod scene;
mod support;
