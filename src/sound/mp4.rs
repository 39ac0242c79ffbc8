//! Where the sound of an MP4 or M4A file begins.
//!
//! An AAC encoder puts some silence first, and the file says how much. Symphonia does not read that.

use std::io::{Read, Seek, SeekFrom};

const MOST_HEADER_BYTES: u64 = 64 << 20;

/// The seconds to leave out at the start, or to add if they are negative. `None` if it is no MP4 file.
pub(super) fn lead_in(file: &mut (impl Read + Seek)) -> Option<f64> {
    let movie = movie_header(file)?;
    let is_sound = |track: &&[u8]| find(track, &[b"mdia", b"hdlr"]).and_then(|it| it.get(8..12)) == Some(b"soun");
    let track = atoms(&movie).filter(|atom| atom.0 == b"trak").map(|atom| atom.1).find(is_sound)?;
    let seconds = |ticks: u64, header: &[u8]| {
        let ticks_a_second =
            number(header, if *header.first()? == 1 { 20 } else { 12 }, 4).filter(|&ticks| ticks > 0)?;
        Some(ticks as f64 / ticks_a_second as f64)
    };
    let (wait, start) = first_edit(track).unwrap_or_default();
    let start = if start > 0 { start } else { itunes_delay(&movie).unwrap_or(0) };
    let wait = find(&movie, &[b"mvhd"]).and_then(|header| seconds(wait, header));
    Some(seconds(start, find(track, &[b"mdia", b"mdhd"])?)? - wait.unwrap_or(0.0))
}

/// By a track's edit list: how long it is silent at first, and where in it it then starts to play.
fn first_edit(track: &[u8]) -> Option<(u64, u64)> {
    let list = find(track, &[b"edts", b"elst"])?;
    let width = if *list.first()? == 1 { 8 } else { 4 };
    let mut wait = 0u64;
    for edit in list.get(8..)?.chunks_exact(2 * width + 4) {
        match number(edit, width, width)? {
            // An edit that starts at -1 plays nothing.
            start if start >> (8 * width - 1) == 1 => wait = wait.saturating_add(number(edit, 0, width)?),
            start => return Some((wait, start)),
        }
    }
    None
}

/// Apple's encoders give the number in a tag, as the second of some hexadecimal words.
fn itunes_delay(movie: &[u8]) -> Option<u64> {
    let tags = find(find(movie, &[b"udta", b"meta"])?.get(4..)?, &[b"ilst"])?;
    let (_, tag) =
        atoms(tags).find(|(_, tag)| find(tag, &[b"name"]).is_some_and(|name| name.ends_with(b"iTunSMPB")))?;
    let words = str::from_utf8(find(tag, &[b"data"])?.get(8..)?).ok()?;
    u64::from_str_radix(words.split_whitespace().nth(1)?, 16).ok()
}

fn movie_header(file: &mut (impl Read + Seek)) -> Option<Vec<u8>> {
    let mut start = 0u64;
    loop {
        let mut head = [0; 16];
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut head)).ok()?;
        let (size, head_size) = size_of_atom(&head).filter(|_| start > 0 || &head[4..8] == b"ftyp")?;
        if &head[4..8] == b"moov" {
            let mut movie = Vec::new();
            file.seek(SeekFrom::Start(start + head_size)).ok()?;
            file.take((size - head_size).min(MOST_HEADER_BYTES)).read_to_end(&mut movie).ok()?;
            return Some(movie);
        }
        start = start.checked_add(size)?;
    }
}

/// The bytes of the whole atom, and of its head.
fn size_of_atom(bytes: &[u8]) -> Option<(u64, u64)> {
    let (size, head_size) = match number(bytes, 0, 4)? {
        1 => (number(bytes, 8, 8)?, 16),
        size => (size, 8),
    };
    (size >= head_size).then_some((size, head_size))
}

/// The name and the content of each atom.
fn atoms(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let (size, head_size) = size_of_atom(bytes)?;
        let atom = bytes.split_off(..usize::try_from(size).ok()?)?;
        Some((&atom[4..8], &atom[head_size as usize..]))
    })
}

fn find<'a>(bytes: &'a [u8], path: &[&[u8; 4]]) -> Option<&'a [u8]> {
    path.iter().try_fold(bytes, |outer, name| Some(atoms(outer).find(|atom| atom.0 == *name)?.1))
}

fn number(bytes: &[u8], start: usize, width: usize) -> Option<u64> {
    Some(bytes.get(start..start + width)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn atom(name: &str, parts: &[&[u8]]) -> Vec<u8> {
        let content = parts.concat();
        [&(content.len() as u32 + 8).to_be_bytes(), name.as_bytes(), &content].concat()
    }

    #[test]
    fn apples_tag_gives_the_lead_in_and_a_cut_file_gives_none() {
        let media = [atom("mdhd", &[&[0; 12], &44_100u32.to_be_bytes()]), atom("hdlr", &[&[0; 8], b"soun"])];
        let tag = [atom("name", &[&[0; 4], b"iTunSMPB"]), atom("data", &[&[0; 8], b" 00000000 00000840 000001CA"])];
        let tags = atom("udta", &[&atom("meta", &[&[0; 4], &atom("ilst", &[&atom("----", &[&tag.concat()])])])]);
        let movie = atom("moov", &[&atom("trak", &[&atom("mdia", &[&media.concat()])]), &tags]);
        let file = [atom("ftyp", &[b"M4A     "]), movie].concat();
        assert_eq!(lead_in(&mut std::io::Cursor::new(&file)), Some(2112.0 / 44_100.0));
        assert!(
            (0..file.len())
                .all(|end| lead_in(&mut std::io::Cursor::new(&file[..end])).is_none_or(|lead_in| lead_in == 0.0))
        );
    }
}
