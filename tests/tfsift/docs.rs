//! Output shown in the docs is real: each `$ tfsift ...` in a `console` block is run.

use crate::support::*;

#[test]
#[cfg_attr(not(feature = "comment"), ignore = "the docs show the help of the default build")]
fn console_blocks_hold_real_output() {
    let mut count = 0;
    for path in [files(".", "md"), files("docs", "md"), files("examples", "md")].concat() {
        let text = std::fs::read_to_string(&path).unwrap().replace('\r', "");
        for block in text.split("```console\n$ ").skip(1) {
            let (command, shown) = block.split_once("\n```").unwrap().0.split_once('\n').unwrap();
            let real = match *command.split(' ').collect::<Vec<_>>() {
                ["tfsift", ref arguments @ ..] => pipe(arguments, "").out,
                ["sed", "-n", range, file] => {
                    let (first, last) = range.trim_end_matches('p').split_once(',').unwrap();
                    let text = std::fs::read_to_string(root().join(file)).unwrap();
                    let lines = text.lines().take(last.parse().unwrap()).skip(first.parse::<usize>().unwrap() - 1);
                    lines.collect::<Vec<_>>().join("\n")
                }
                _ => panic!("cannot run {command}"),
            };
            if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
                let current = std::fs::read_to_string(&path).unwrap();
                let [old, new] = [shown, real.trim_end()].map(|output| format!("$ {command}\n{output}\n```"));
                std::fs::write(&path, current.replace(&old, &new)).unwrap();
            } else {
                assert_eq!(shown, real.trim_end(), "{}: {command}", path.display());
            }
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn rules_in_the_docs_load() {
    let mut count = 0;
    for path in [files(".", "md"), files("docs", "md")].concat() {
        for block in std::fs::read_to_string(path).unwrap().split("```toml").skip(1) {
            rules(block.split_once("```").unwrap().0);
            count += 1;
        }
    }
    assert!(count > 0);
}
