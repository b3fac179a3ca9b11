//! The crate against what real servers stored and decoded.

use std::fs;
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use pglz_toast::*;

fn in_library(path: &str) -> PathBuf {
    Path::new(env!("PGLZ_ROOT")).join(path)
}

fn sample_file(name: &str) -> Option<Vec<u8>> {
    fs::read(in_library("corpus/samples").join(name)).ok()
}

struct Sample {
    datum: Vec<u8>,
    chunks: Vec<Vec<u8>>,
    plain: Vec<u8>,
}

impl Sample {
    fn new(name: &str) -> Self {
        Self {
            datum: sample_file(&format!("{name}.datum")).unwrap(),
            chunks: (0..).map_while(|n| sample_file(&format!("{name}.chunk{n}"))).collect(),
            plain: sample_file(&format!("{name}.plain")).unwrap(),
        }
    }

    fn chunks(&self) -> impl Iterator<Item = &[u8]> {
        self.chunks.iter().map(Vec::as_slice)
    }

    fn open(&self) -> Value<'_> {
        Value::open(&self.datum, self.chunks()).unwrap()
    }
}

fn readable_samples() -> impl Iterator<Item = Sample> {
    "short_text plain4_text inline_pglz_text inline_pglz_jsonb inline_lz4_text external_pglz_text \
     external_raw_bytea external_lz4_text"
        .split(' ')
        .filter(|name| cfg!(feature = "lz4") || !name.contains("lz4"))
        .map(Sample::new)
}

fn from_hex(text: &str) -> Vec<u8> {
    (0..text.len() / 2).map(|i| u8::from_str_radix(&text[2 * i..][..2], 16).unwrap()).collect()
}

#[test]
fn the_version_is_the_librarys() {
    let header = fs::read_to_string(in_library("pglz/include/pglz/version.h")).unwrap();
    let numbers: Vec<_> = header.split_whitespace().filter(|w| w.parse::<u32>().is_ok()).collect();
    assert_eq!(numbers.join("."), env!("CARGO_PKG_VERSION"));
}

#[test]
fn streams_decode_as_in_postgresql() {
    let vectors = fs::read_to_string(in_library("corpus/decompress-vectors.tsv")).unwrap();
    let rows = vectors.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    let complete: Vec<_> = rows.filter(|row| row[3] == "1" && !row[2].starts_with('-')).collect();
    assert!(complete.len() > 20);
    for row in complete {
        let mut output = vec![0; row[2].parse().unwrap()];
        assert_eq!(decompress(&from_hex(row[1]), &mut output).is_ok(), row[5] != "-1", "{row:?}");
        assert!(row[6] == "-" || output == from_hex(row[6]), "{row:?}");
    }
}

#[test]
fn every_level_round_trips() {
    let sample = Sample::new("inline_pglz_text");
    for level in [Level::Fast, Level::Balanced, Level::Best, Level::Postgres] {
        let mut stream = vec![0; compress_bound(sample.plain.len())];
        let size = compress(&sample.plain, &mut stream, level).unwrap();
        stream.truncate(size);
        assert_eq!(validate(&stream, None), Ok(sample.plain.len()));
        assert_eq!(stream == sample.datum[8..], level == Level::Postgres);

        let mut end = [0; 100];
        assert_eq!(decompress_slice(&stream, 2950, &mut end), Ok(50));
        assert_eq!(end[..50], sample.plain[2950..]);
        let error = compress(&sample.plain, &mut stream[1..], level).unwrap_err();
        assert_eq!(error.status, Status::OutputTooSmall);
    }
    assert_eq!(compress(&[], &mut [], Level::default()), Ok(0));
}

#[test]
fn an_error_has_its_place_and_the_valid_output() {
    let mut output = [0; 9];
    let error = decompress(b"\x04xy\x00\x03", &mut output).unwrap_err();
    assert_eq!((error.status, error.position), (Status::OffsetBeforeStart, 3));
    assert_eq!(&output[..error.decoded], b"xy");
    assert!(error.to_string().starts_with("byte 3: "));
    assert!(!error.status.shows_only_at_end() && Status::TrailingInput.shows_only_at_end());
}

#[test]
fn samples_read_whole_and_as_files() {
    for sample in readable_samples() {
        assert_eq!(detoast(&sample.datum, sample.chunks()).unwrap(), sample.plain);
        let mut value = sample.open();
        assert_eq!(value.header().raw_size, sample.plain.len());
        assert_eq!(value.validate(), Ok(()));
        assert_eq!(value.read_all(&mut [0; 5]).unwrap_err().status, Status::OutputTooSmall);

        let size = sample.plain.len();
        for (place, offset) in [
            (SeekFrom::End(-7), size - 7),
            (SeekFrom::Start(0), 0),
            (SeekFrom::Current(-9), size - 9),
        ] {
            assert_eq!(value.seek(place).unwrap(), offset as u64);
            let mut rest = Vec::new();
            value.read_to_end(&mut rest).unwrap();
            assert_eq!(rest, sample.plain[offset..]);
        }
        assert!(value.seek(SeekFrom::End(i64::MIN)).is_err());
        value.seek(SeekFrom::Start(u64::MAX)).unwrap();
        assert_eq!(value.read(&mut [0; 5]).unwrap(), 0);
    }
}

#[test]
fn a_pointer_is_described() {
    let sample = Sample::new("external_lz4_text");
    let header = inspect(&sample.datum, &Options::default()).unwrap();
    assert_eq!((header.form, header.method, header.datum_size), (Form::External, Method::Lz4, 18));
    assert_eq!(header.stored_size, sample.chunks.concat().len());
    assert_eq!(header.table_id.to_le_bytes(), sample.datum[14..]);
    assert_eq!(Value::open(&sample.datum, []).is_ok(), cfg!(feature = "lz4"));
}

#[test]
fn options_apply() {
    let sample = Sample::new("external_pglz_text");
    let joined = sample.chunks.concat();
    let mut options = Options::default();
    options.chunk_size = 972;
    let mut value =
        Value::open_with(&sample.datum, joined.chunks(972).enumerate().rev(), &options).unwrap();
    let moved = std::thread::scope(|scope| scope.spawn(move || value.to_vec()).join());
    assert_eq!(moved.unwrap().unwrap(), sample.plain);

    options.byte_order = ByteOrder::Big;
    assert_eq!(inspect(b"\x83hi", &options).unwrap().raw_size, 2);
    options.max_size = 0;
    assert_eq!(inspect(b"\x83hi", &options).unwrap_err().status, Status::TooLarge);
}

#[test]
fn bad_chunks_are_named() {
    let sample = Sample::new("external_pglz_text");
    let [a, b, c] = [0, 1, 2].map(|number| sample.chunks[number].as_slice());
    for (chunks, status, number) in [
        (vec![(0, a), (2, c)], Status::MissingChunk, 1),
        (vec![(0, a), (1, &b[1..]), (2, c)], Status::WrongChunkSize, 1),
        (vec![(0, a), (1, a), (1, b), (2, c)], Status::RepeatedChunk, 1),
        (vec![(0, a), (1, b), (2, c), (usize::MAX, c)], Status::SurplusChunk, 3),
    ] {
        let mut value = Value::open_with(&sample.datum, chunks, &Options::default()).unwrap();
        let error = value.to_vec().unwrap_err();
        assert_eq!((error.status, error.position), (status, number));
        assert_eq!(value.read_to_end(&mut Vec::new()).unwrap_err().kind(), ErrorKind::InvalidData);
    }
}

#[test]
fn reading_to_the_end_gives_the_verdict_of_a_whole_read() {
    let mut sample = Sample::new("inline_pglz_text");
    let mut refused = 0;
    for place in 8..sample.datum.len() {
        sample.datum[place] ^= 0x55;
        let mut bytes = Vec::new();
        let as_file = sample.open().read_to_end(&mut bytes).map(|_| bytes).ok();
        assert_eq!(as_file, sample.open().to_vec().ok());
        refused += usize::from(as_file.is_none());
        sample.datum[place] ^= 0x55;
    }
    assert!(refused > 100);
}

#[test]
fn a_page_is_restored() {
    let image = sample_file("wal_fpi_pglz.image").unwrap();
    let header = PageImage { server_version: 18, flags: 7, hole_offset: 268, hole_length: 5004 };
    let record = sample_file("wal_fpi_pglz.record").unwrap();
    let found = read_image_header(&record[28..], 18, ByteOrder::Little).unwrap();
    assert_eq!((found.fields, found.header_size, found.image_size), (header, 7, image.len()));
    assert_eq!((found.method, found.apply), (Method::Pglz, true));
    let mut page = vec![1; 8192];
    restore_page(&image, &header, &mut page).unwrap();
    assert_eq!(Some(&page), sample_file("wal_fpi_pglz.plain").as_ref());
    assert!(restore_page(&image[1..], &header, &mut page).is_err());
}

/// corpus/README.md describes the document. It gets the header of a plain datum.
fn nested_jsonb() -> Vec<u8> {
    let value = sample_file("nested_jsonb.plain").unwrap();
    [&((value.len() as u32 + 4) << 2).to_le_bytes()[..], &value].concat()
}

#[test]
fn jsonb_paths_lead_to_every_type() {
    use jsonb::{Part, Step::*};
    let datum = nested_jsonb();
    let mut value = Value::open(&datum, []).unwrap();
    let mut find = |path: &[_]| jsonb::find(&mut value, path).unwrap();
    assert_eq!(find(&[Key(b"null")]), Some(Part::Null));
    assert_eq!(find(&[Key(b"yes")]), Some(Part::Bool(true)));
    assert_eq!(find(&[Key(b"no")]), Some(Part::Bool(false)));
    assert_eq!(find(&[Key(b"list"), Index(-1)]), Some(Part::String(b"item 69".to_vec())));
    for path in [&[Key(b"nul"), Index(0)][..], &[Index(0)], &[Key(b"list"), Index(70)]] {
        assert_eq!(find(path), None);
    }

    let deep = [Key(b"nested"), Key(b"k"), Index(2), Key(b"deep")];
    let text = |part: Vec<u8>| jsonb::to_string(&part, ByteOrder::Little).unwrap();
    match (find(&deep[..1]), find(&deep[..2]), find(&deep)) {
        (Some(Part::Object(object)), Some(Part::Array(array)), Some(Part::Number(number))) => {
            assert_eq!(text(object), r#"{"k": [[], {}, {"deep": -12.5}]}"#);
            assert_eq!(text(array), r#"[[], {}, {"deep": -12.5}]"#);
            assert_eq!(text(number), "-12.5");
        }
        other => panic!("{other:?}"),
    }

    let compressed = Sample::new("inline_pglz_jsonb");
    assert_eq!(
        jsonb::find(&mut compressed.open(), &[]),
        Ok(Some(Part::Array(compressed.plain.clone())))
    );
}

#[test]
fn jsonb_passes_on_damage_and_the_failures_of_its_output() {
    let value = &nested_jsonb()[4..];
    let order = ByteOrder::Little;
    assert_eq!(jsonb::validate(value, order), Ok(()));
    assert_eq!(jsonb::validate(&value[..50], order).unwrap_err().status, Status::DamagedJsonb);
    assert_eq!(jsonb::to_string(&value[..50], order).unwrap_err().kind(), ErrorKind::InvalidData);

    let full = jsonb::print(value, order, &mut [0; 10][..]);
    assert_eq!(full.unwrap_err().kind(), ErrorKind::WriteZero);

    struct Panicking;
    impl std::io::Write for Panicking {
        fn write(&mut self, _: &[u8]) -> std::io::Result<usize> {
            panic!("in the caller's code")
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    assert!(std::panic::catch_unwind(|| jsonb::print(value, order, Panicking)).is_err());
}
