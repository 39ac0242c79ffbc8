use std::io::Write;

use glam::{DQuat, DVec2, DVec3};

use super::*;
use crate::timing::Color;

const TABLE: &str = "time,speed,gear\n0,42,1\n1.5,43.25,\n20,,2\n90,1048,3\n";

const XML: &str = r#"<Animation>
  <AnimationProperty name="needle.rotation" type="float:quadraticInAndOut">
    <Keyframe key="0" value="0"/><Keyframe key="2" value="1"/><Keyframe key="00:04" value="2" ease="linear"/>
  </AnimationProperty>
  <AnimationProperty name="at" type="vector:slerp"><Keyframe key="0" value="2, 0"/><Keyframe key="1" value="0 2"/></AnimationProperty>
  <AnimationProperty name="fill" type="color:gated"><Keyframe key="0" value="white"/><Keyframe key="1" value="red"/></AnimationProperty>
  <AnimationProperty name="tilt" type="quaternion"><!-- still --><Keyframe key="0" value="0 0 0 1"/></AnimationProperty>
  <AnimationProperty name="label" type="string"><Keyframe key="0" value="a &amp; b"/></AnimationProperty>
</Animation>"#;

const AFTER_EFFECTS: &str = "Adobe After Effects 9.0 Keyframe Data\r\n\r\n\tUnits Per Second\t25\n\tSource Width\t100\n\t\n\
Layer\nTransform\tPosition\n\tFrame\tX pixels\tY pixels\tZ pixels\t\n\t25\t960\t540\t0\t\n\t75\t1000\t500\t0\t\n\n\
Expression Data\nwiggle(1, 2)\n\n5\nEnd of Expression Data\n\n\
Transform\tScale\n\tFrame\tX percent\tY percent\t\n\t\t50\t60\t\n\n\
Effects\tFill #1\tColor #4\n\tFrame\talpha \tred \tgreen \tblue \t\n\t0\t51\t255\t0\t0\t\n\n\
Layer\nTransform\tPosition\n\tFrame\n\t0\t1\t2\n\n\nEnd of Keyframe Data\n";

fn read_as(format: Format, text: &str) -> Result<Tracks> {
    parse(format, "file".as_ref(), text.as_bytes(), &TableOptions::default())
}

fn table(text: &str) -> Tracks {
    read_as(Format::Table, text).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn values_at(tracks: &Tracks, key: f64) -> Vec<(&str, Value)> {
    tracks.iter().map(|(name, track)| (name.as_str(), track.at(key))).collect()
}

#[track_caller]
fn assert_refused(format: Format, text: &str, line: usize, words: &str) {
    let error = read_as(format, text).err().unwrap_or_else(|| panic!("{text:?} was accepted"));
    assert!(error.to_string().contains(words) && error.place.as_ref().unwrap().line == line, "{text:?}: {error}");
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let expected = table(TABLE);
    assert_eq!(values_at(&expected, 0.75), [("speed", 42.625.into()), ("gear", 1.0375.into())]);
    for saved in [
        &format!("\u{feff}{}", TABLE.replace('\n', "\r\n")),
        &TABLE.replace('\n', "\r"),
        &TABLE.replace(',', "\t"),
        &TABLE.replace(',', " | "),
        &TABLE.replace('\n', ",\n,,,\n\n"),
        &format!("sep=;\n{}", TABLE.replace(',', ";").replace('.', ",")),
        &format!("2024\nRun 7, wet track,,\nrate,100\n,,\n{TABLE}# the end\n"),
        &format!("# run 7\n# {}", TABLE.replace(',', "; ")),
        &format!("Run 7\n,{}", TABLE.replace('\n', "\n,")),
        &TABLE.replace("gear\n", "gear\n[s],km/h,-\n"),
        "time,speed,gear\n90,1048,3\n0,42,1\n20,NaN,2\n1.5,43.25",
        "time,speed,gear\n00:00,42,1\n00:01.5,4.325E1,N/A\n0:00:20,,2\n1:30,\"1,048\",3",
        "time;speed;gear\n0;42;1\n1,5;43,25;\n20;;2\n90;1.048,0;3",
        "\"time\",\"speed\",\"gear\"\n\"0\",\"42\",\"1\"\n\"1,5\",\"43,25\",\"\"\n20,,2\n90,1048,3",
        "time  speed  gear\n 0  42  1\n 1.5  43.25\n 20  nan  2\n 90  1048  3\n",
    ] {
        assert_eq!(table(saved), expected, "{saved:?}");
    }
    let utf16: Vec<_> = format!("\u{feff}{TABLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(parse(Format::Table, "file".as_ref(), &utf16, &TableOptions::default()).unwrap(), expected);
}

#[test]
fn columns_have_names_and_kinds() {
    assert_eq!(values_at(&table("title\n1E-3,5,6\n"), 0.0), [("2", 5.0.into()), ("3", 6.0.into())]);
    assert_eq!(values_at(&table(",a\n0,5\n"), 0.0), [("a", 5.0.into())]);
    assert_eq!(values_at(&table("t,10,20\n0,5,6\n"), 0.0), [("10", 5.0.into()), ("20", 6.0.into())]);
    assert_eq!(values_at(&table("t;a\n0;1,250\n"), 0.0), [("a", 1.25.into())]);
    assert_eq!(
        values_at(&table("t,say,on,at[x],at[y]\n0,\"a;1;b\",TRUE,0,0\n1,go,false,2,4\n2,3,,,\n"), 0.5),
        [("say", Value::Text("a;1;b".into())), ("on", true.into()), ("at", DVec2::new(1.0, 2.0).into())]
    );
}

#[test]
fn options_choose_scale_and_zero_the_key() {
    let read = |text: &str, key: &str| {
        let options = TableOptions { key: Some(key.into()), scale: 0.001, zero: true };
        parse(Format::Table, "file".as_ref(), text.as_bytes(), &options)
    };
    let log = "who,ms,x\nme,1700000002000,4\nme,1700000000000,0\n";
    assert_eq!(values_at(&read(log, "ms").unwrap(), 0.5), [("who", Value::Text("me".into())), ("x", 1.0.into())]);
    assert_eq!(values_at(&read("7,5000\n9,7000\n", "2").unwrap(), 1.0), [("1", 8.0.into())]);
    assert_eq!(read(log, "mss").unwrap_err().hint.unwrap(), "did you mean `ms`?");
}

#[test]
fn a_doubtful_table_is_refused_at_its_row() {
    for (text, row, words) in [
        ("", 1, "empty"),
        ("t,x\n", 1, "no rows"),
        ("t\n1\n2\n", 3, "at least one of values"),
        ("t,x\r\n0,1\r\n\r\n1,2,5\r\n", 4, "3 cells"),
        ("t,x\n0,1\n1,2O\n", 3, "`2O` is not a finite number"),
        ("t,x\n0,l\n1,2\n2,3\n", 2, "`l` is not a finite number"),
        ("t,x\n0,1\n1,inf\n", 3, "finite"),
        ("t,x\nO,1\n1,2\n", 2, "the key `O`"),
        ("t,x\n0,1\n,2\n", 3, "no key"),
        ("t,x\n0,1\n#REF!,2\n", 3, "the key `#REF!`"),
        ("t,x\n0,1\nTotal,1\n", 3, "the key `Total`"),
        ("t,x\n01/02/2024,1\n", 2, "the key `01/02/2024`"),
        ("t;x\n0;1,5\n1;2.5\n", 3, "decimal point"),
        ("t\tx\n0\t1,250\n", 2, "decimals or thousands"),
        ("t,x,x\n0,1,2\n", 1, "two columns"),
        ("t,x\n0,a\n1,\"b\n2,c\n", 3, "never closed"),
        ("t,x\n0,\0", 2, "UTF-8"),
    ] {
        assert_refused(Format::Table, text, row, words);
    }
}

#[test]
fn xml_has_every_type_and_way_between_keys() {
    let tracks = read_as(Format::Xml, XML).unwrap();
    let values = values_at(&tracks, 0.5);
    assert_eq!((&values[0], tracks[0].1.at(2.5)), (&("needle.rotation", 0.125.into()), 1.25.into()));
    assert!(DVec2::try_from(values[1].1.clone()).unwrap().abs_diff_eq(DVec2::splat(2_f64.sqrt()), 1e-9));
    let still =
        [("fill", Color::WHITE.into()), ("tilt", DQuat::IDENTITY.into()), ("label", Value::Text("a & b".into()))];
    assert_eq!(values[2..], still);
}

#[test]
fn faulty_xml_is_refused_at_its_line() {
    for (from, to, line, words) in [
        ("quadraticInAndOut", "quadratcIn", 2, "did you mean `quadraticIn`"),
        ("float", "flaot", 2, "did you mean `float`"),
        ("value=\"1\"", "value=\"1,5\"", 3, "not `1,5`"),
        ("key=\"2\"", "key=\"2,000\"", 3, "the key `2,000`"),
        ("key=\"2\"", "", 3, "needs a `key`"),
        ("ease=", "easing=", 3, "`ease`"),
        ("value=\"1\"/>", "value=\"1\">5</Keyframe>", 3, "text does not belong"),
        ("<Keyframe key=\"2\"", "<KeyFrame key=\"2\"", 3, "expected `<Keyframe>`"),
        ("0 2", "0 2 1", 5, "one kind"),
        ("0 2", "0,5 2", 5, "two or three numbers"),
        ("\"tilt\"", "\"at\"", 7, "two properties"),
        ("&amp;", "&", 8, "well-formed"),
    ] {
        assert_refused(Format::Xml, &XML.replacen(from, to, 1), line, words);
    }
}

#[test]
fn after_effects_text_keeps_its_units() {
    let mut expected: [(&str, Value); 4] = [
        ("Position", DVec3::new(980.0, 520.0, 0.0).into()),
        ("Scale", DVec2::new(50.0, 60.0).into()),
        ("Effects/Fill #1/Color #4", Color::new(1.0, 0.0, 0.0, 0.2).into()),
        ("Layer 2/Position", DVec2::new(1.0, 2.0).into()),
    ];
    assert_eq!(values_at(&read_as(Format::AfterEffects, AFTER_EFFECTS).unwrap(), 2.0), expected);
    expected[2].0 = "Effects Fill #1 Color #4";
    assert_eq!(values_at(&read_as(Format::AfterEffects, &AFTER_EFFECTS.replace('\t', " ")).unwrap(), 2.0), expected);
}

#[test]
fn faulty_after_effects_text_is_refused_at_its_line() {
    for (from, to, line, words) in [
        ("Adobe", "Notes", 1, "must begin"),
        ("Second\t25", "Second\t0", 3, "above 0"),
        ("\tUnits Per Second\t25", "", 7, "must come before"),
        ("1000", "1OOO", 10, "`1OOO` is not a number"),
        ("\t500", "", 10, "2 values"),
        ("End of Keyframe Data\n", "", 32, "cut short"),
    ] {
        assert_refused(Format::AfterEffects, &AFTER_EFFECTS.replacen(from, to, 1), line, words);
    }
}

fn zipped(files: &[(&str, &[u8], usize)]) -> Result<Imported> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("all.ZIP");
    let mut zip = zip::ZipWriter::new(std::fs::File::create(&path).unwrap());
    for &(name, content, times) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        (0..times).for_each(|_| zip.write_all(content).unwrap());
    }
    zip.finish().unwrap();
    load(&path, &TableOptions::default())
}

#[test]
fn a_zip_gives_its_keyframe_files_by_name() {
    let csv = TABLE.as_bytes();
    let xml = XML.as_bytes();
    let litter = [("__MACOSX/._run.csv", &b"\0"[..], 1), ("README.txt", b"hello", 1), ("logo.png", b"", 1)];
    let expected = vec![("run".to_owned(), table(TABLE)), ("menu".to_owned(), read_as(Format::Xml, XML).unwrap())];
    assert_eq!(
        zipped(&[&litter[..], &[("data/run.csv", csv, 1), ("menu.xml", xml, 1)]].concat()),
        Ok(Imported::Archive(expected))
    );
    assert!(zipped(&litter).unwrap_err().message.contains("there is no .csv"));
    assert!(zipped(&[("a.csv", csv, 1), ("a.xml", xml, 1)]).unwrap_err().message.contains("both be called `a`"));
    assert!(zipped(&[("bad.csv", b"t,x\n0,1\n1,?", 1)]).unwrap_err().place.unwrap().file.ends_with("all.ZIP/bad.csv"));
}

#[test]
fn a_zip_that_unpacks_past_the_limit_is_refused() {
    assert!(zipped(&[("huge.csv", &vec![b'0'; 1 << 20], 257)]).unwrap_err().message.contains("limit"));
}

#[test]
fn any_damage_gives_finite_tracks_or_a_placed_fault() {
    let mut random = fastrand::Rng::with_seed(11);
    let scraps = [
        "", "", "\n", "\r", "\t", ",", ";", "\"", "'", "#", ":", "-", ".", " ", "é", "1e308", "1e-320", "[x]", "<",
        "\u{feff}", "Frame\n",
    ];
    for (format, sample) in [(Format::Table, TABLE), (Format::Xml, XML), (Format::AfterEffects, AFTER_EFFECTS)] {
        let prefixes = (0..sample.len()).map(|end| sample[..end].to_owned());
        let damaged = std::iter::repeat_with(|| {
            let mut text = sample.to_owned();
            for _ in 0..random.usize(1..6) {
                let start = text.floor_char_boundary(random.usize(..=text.len()));
                let end = text.floor_char_boundary(start + random.usize(..4));
                text.replace_range(start..end, scraps[random.usize(..scraps.len())]);
            }
            text
        });
        for text in prefixes.chain(damaged.take(2500)) {
            match read_as(format, &text) {
                Ok(tracks) => {
                    let mut numbers = tracks
                        .iter()
                        .flat_map(|(_, track)| track.values())
                        .flat_map(|value| components::split(value).1);
                    assert!(numbers.all(f64::is_finite), "{text:?}");
                }
                Err(error) => assert!(error.place.is_some(), "{text:?}: {error}"),
            }
        }
    }
}
