//! One executioner or ragged call, with valid or faulty arguments.

mod faulty;
mod valid;

pub fn run(bytes: &[u8]) {
    crate::run_one_of(&[valid::CASES, faulty::CASES].concat(), bytes);
}
