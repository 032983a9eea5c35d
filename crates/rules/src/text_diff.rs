//! The difference between two texts, as `diff -u` prints it.

pub fn unified(old: &str, new: &str, [old_name, new_name]: [&str; 2]) -> String {
    // Past the deadline the result is still right, but may not be the shortest.
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(old, new);
    diff.unified_diff().header(old_name, new_name).to_string()
}
