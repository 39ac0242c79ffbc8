use super::*;

fn read(name: &str, content: impl AsRef<[u8]>) -> Result<Arc<Transcript>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    Transcript::load(&Asset::open(&folder.path().join(name))?)
}

fn lines(name: &str, content: impl AsRef<[u8]>) -> Vec<(f64, f64, String)> {
    let transcript = read(name, content).unwrap_or_else(|error| panic!("{error}"));
    transcript.lines().iter().map(|line| (line.start, line.end, line.text().to_string())).collect()
}

fn words(name: &str, content: &str) -> String {
    let transcript = read(name, content).unwrap_or_else(|error| panic!("{error}"));
    let words = transcript.lines().iter().flat_map(Line::words).map(|(time, word)| format!("{time:.2} {word}"));
    words.collect::<Vec<_>>().join(" ")
}

const CLEAN: &str = "1\n00:00:01,000 --> 00:00:02,500\nIf a < b,\nthen\n\n2\n00:01:03,000 --> 00:01:04,000\n42\n";

#[test]
fn subtitles_as_editors_save_them_read_like_clean_ones() {
    let want = [(1.0, 2.5, "If a < b,\nthen".to_owned()), (63.0, 64.0, "42".to_owned())];
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(lines("a.SRT", utf16), want);
    let forms = [
        CLEAN.to_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "  \n\n"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("1\n00", "00").replace("2\n00", "00"),
        CLEAN.replace(",000", ".0").replace(",500", ".5").replace(" --> ", "-->").replace("00:0", "0:0"),
        CLEAN.replace(",500", ",500  X1:4 X2:9").replace("then", "{\\an8}<I><font color=\"red\">then</font></I>"),
        format!("My film\nby me\n\n{}", CLEAN.trim_end()),
        "2\n00:01:03,000 --> 00:01:04,000\n42\n\n3\n00:00:09,000 --> 00:00:10,000\n\n1\n00:00:01,000 --> 00:00:02,500\nIf a < b,\nthen".to_owned(),
        "WEBVTT - mine\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nfirst\n00:01.000 --> 00:02.500 line:0\n<v Ann>If a &lt; b,\n\
         <c.loud>then</c>\n\nNOTE check\nthis\n\n01:03.000 --> 01:04.000\n42\n"
            .to_owned(),
    ];
    for form in forms {
        assert_eq!(lines("a.srt", &form), want, "{form:?}");
    }
}

#[test]
fn a_long_run_of_blank_lines_is_read_in_linear_time() {
    let began = std::time::Instant::now();
    assert_eq!(lines("a.srt", CLEAN.replace("\n\n", &"\n".repeat(500_000))), lines("a.srt", CLEAN));
    assert!(began.elapsed().as_secs() < 10);
}

#[test]
fn a_wrong_file_names_its_line() {
    let wrong = [
        ("00:01:03,000 -->", "00:01:03,000 ->", 7),
        ("00:01:03,000", "00:61:03,000", 7),
        ("00:01:03,000", "0O:01:03,000", 7),
        ("00:01:03,000", "soon", 7),
        (" --> 00:01:04,000", "", 7),
        ("00:01:04,000", "00:01:02,000", 7),
        ("00:01:03,000 --> 00:01:04,000\n", "", 6),
        ("00:00:02,500", "", 2),
    ];
    for (good, bad, line) in wrong {
        let error = read("a.srt", CLEAN.replace(good, bad)).expect_err(bad);
        assert_eq!(error.place.map(|place| place.line), Some(line), "{bad}: {}", error.message);
    }
    assert_eq!(read("a.srt", b"1\n00:01,0 --> 00:02,0\ncaf\xe9").unwrap_err().place.unwrap().line, 3);
    assert_eq!(read("a.json", "{\n\"segments\": [}").unwrap_err().place.unwrap().line, 2);
    for (name, content, why) in [
        ("a.srt", "Just words.", "no timed lines"),
        ("a.txt", CLEAN, ".srt"),
        ("a.json", "{}", "`segments`"),
        ("a.json", r#"{"segments": [{"start": 0, "end": 1, "text": "a"}, {"text": "b"}]}"#, "segment 2"),
    ] {
        assert!(read(name, content).unwrap_err().message.contains(why), "{content}");
    }
}

#[test]
fn words_share_a_line_by_their_letters_unless_they_have_times() {
    assert_eq!(words("a.srt", "00:01,0 --> 00:02,0\nA bc, d'ef “ghij”"), "1.00 A 1.10 bc, 1.30 d'ef 1.60 ghij”");
    let want = "1.00 One, 1.75 two. 3.00 Three";
    let rolling = "WEBVTT\n\n00:01.000 --> 00:02.990\n \nOne,<00:01.750><c> two.</c>\n\n00:02.990 --> 00:03.000\nOne, two.\n \n\n\
                   00:03.000 --> 00:04.000\nOne, two.\nThree\n";
    assert_eq!(words("a.vtt", rolling), want);
    let [one, two, three] = [r#""start": 1, "end": 1.2"#, r#""start": 1.75, "end": 2"#, r#""start": 3, "end": 4"#];
    let first = r#""start": 1, "end": 2, "text": " One, two.""#;
    let bare =
        format!(r#""words": [{{"word": "One", {one}}}, {{"word": "two", {two}}}, {{"word": "Three", {three}}}]"#);
    let forms = [
        format!(r#"{{"segments": [{{{first}, "tokens": [1, 2], "words": [{{"word": " One,", {one}}}, {{"word": " two.", {two}}}]}}, {{{three}, "text": "Three"}}]}}"#),
        format!(r#"{{"segments": [{{{first}}}, {{{three}, "text": "Three"}}], {bare}}}"#),
        format!("{{{}}}", bare.replace("One", "One,").replace("two", "two.")),
        r#"{"transcription": [{"offsets": {"from": 1000, "to": 2500}, "text": " One, two."}, {"offsets": {"from": 3000, "to": 4000}, "text": " Three"}]}"#.into(),
        r#"{"chunks": [{"timestamp": [1, 2.5], "text": " One, two."}, {"timestamp": [3, null], "text": " Three"}]}"#.into(),
    ];
    for form in forms {
        assert_eq!(words("a.json", &form), want, "{form}");
    }
}

#[test]
fn words_are_found_whole_across_lines_whatever_their_case_and_punctuation() {
    let said = ["Don’t pull the x-axis apart.", "The CAFE\u{301}!", "行列式は面積です", "The end"];
    let transcript: Transcript =
        said.iter().zip(0..).map(|(text, at)| Line::new(text, at.into(), (at + 1).into())).collect();
    let find = |words: &str, from| transcript.find(words, from).unwrap();
    let found = ["dont", "X axis", "axis", "xaxis", "apart, the café", "面積", "a part", "pul", "ull", "end it"]
        .map(|words| find(words, Bookmark::default()).map(|found| (found.0 * 168.0).round()));
    assert_eq!(
        found,
        [Some(0.0), Some(88.0), Some(96.0), Some(88.0), Some(128.0), Some(420.0), None, None, None, None]
    );
    let each = std::iter::successors(find("the", Bookmark::default()), |last| find("the", last.1));
    assert_eq!(each.map(|found| found.0 as u32).collect::<Vec<_>>(), [0, 1, 3]);
    assert_eq!(transcript.nearest("pull the y-axis").as_deref(), Some("pull the x-axis"));
}

#[test]
fn any_text_that_is_written_is_read_back_as_it_was() {
    let bits = [
        "<i>",
        "</b>",
        "<00:01.000>",
        "-->",
        "00:00:01,000",
        "{\\an8}",
        "&amp;",
        "&",
        "<",
        " ",
        "\n",
        "\n\n",
        "7",
        "é",
        "NOTE",
        "\\N",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let text: String = (0..6).map(|_| bits[random.usize(..bits.len())]).collect();
        let kept = text.lines().map(str::trim).filter(|row| !row.is_empty()).collect::<Vec<_>>().join("\n");
        let transcript: Transcript =
            [Line::new(&text, 1.0, 3723.5), Line::new("last", 4000.0, 4001.0)].into_iter().collect();
        for (name, written) in [("a.srt", transcript.to_srt()), ("a.vtt", transcript.to_vtt())] {
            let want = [(1.0, 3723.5, kept.clone()), (4000.0, 4001.0, "last".into())];
            assert_eq!(lines(name, &written), want[usize::from(kept.is_empty())..], "{written}");
        }
    }
}
