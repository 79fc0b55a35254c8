//! `tfsift comment` asks the forge for the base's rules where the clone lacks them. The forges are mocks.

use crate::comment::{ALL_FORGES, changing_to, command};
use crate::forge_mock::Mock;
use crate::support::*;

const IGNORE: &str = "[[rule]]\nresource = 'acme_thing'\npath = 'size'\nignore = true\n";

#[test]
fn only_rules_that_the_forge_finds_in_the_base_can_hide_a_change() {
    let base = |path: &str| Some(vec![(path.to_owned(), IGNORE.to_owned())]);
    for forge in ALL_FORGES {
        for (base_files, status, is_unread) in [
            (base(".tfsift.toml"), 0, false),
            (base("envs/app/.tfsift.toml"), 0, false),
            (base("envs/other/.tfsift.toml"), 2, false),
            // A token that may not read files gets a 404 too, which must not pass for a base without rules.
            (None, 2, true),
        ] {
            let (mock, directory) = (Mock::start(), repository(&[("envs/app/.tfsift.toml", IGNORE)]));
            mock.state().head = Some("a1".to_owned());
            mock.state().base_files = base_files;
            let mut command = command(&mock, forge, &directory.path().join("envs/app"));
            let ran = run(command.args(["--base", "main", "--detailed-exitcode"]), changing_to("new"));
            assert_eq!((ran.status, ran.err.contains("use a token with")), (status, is_unread), "{forge:?}: {ran:?}");
        }
    }
}
