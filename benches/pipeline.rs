//! Times the reader and the audit on one thread, against hashing the same bytes and against
//! serde_yaml.
//!
//! The input is the public catalog below `CRDVET_SHARED`, or else the project's own corpora.

use std::hint::black_box;

use crdvet_document::Tree;
use crdvet_testkit::{files_below, repository, shared};
use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};

fn pipeline(criterion: &mut Criterion) {
    let folder = shared("real/catalog").unwrap_or_else(|| repository().join("corpora/outages"));
    let files: Vec<_> = files_below(&folder)
        .iter()
        .map(|file| std::fs::read(file).expect("a readable file"))
        .collect();
    let mut group = criterion.benchmark_group("one thread");
    group.throughput(Throughput::BytesDecimal(files.iter().map(|bytes| bytes.len() as u64).sum()));
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let mut each_file = |name, work: fn(&[u8])| {
        group.bench_function(name, |bencher| {
            bencher.iter(|| files.iter().for_each(|bytes| work(bytes)))
        });
    };
    each_file("floor: xxh3", |bytes| _ = black_box(xxhash_rust::xxh3::xxh3_128(bytes)));
    each_file("reader", |bytes| _ = black_box(Tree::read(bytes.to_vec())));
    each_file("reader, full parser only", |bytes| {
        _ = black_box(Tree::read_with_full_parser(bytes.to_vec()))
    });
    each_file("peer: serde_yaml", |bytes| {
        _ = black_box(serde_yaml::from_slice::<serde_yaml::Value>(bytes))
    });
    let options = crdvet::Options::new().path(&folder).jobs(1);
    group.bench_function("audit", |bencher| {
        bencher.iter(|| crdvet::audit(&options).expect("a report"))
    });
    group.finish();
}

criterion_group!(benches, pipeline);
criterion_main!(benches);
