//! The op list against libnd4j's numbers.

use crate::binary_ops::{PAIRWISE, SCALAR};
use crate::catalog::*;
use crate::support::{Family::*, *};
use crate::vectors::{names, read};
use crate::{reductions, transforms};

#[test]
fn the_list_is_libnd4js() {
    let (table, listed) = (read("libnd4j-op-numbers.tsv"), listed());
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    let others = [Reduce3, Broadcast, BroadcastBool, BroadcastInt];
    let families = [&transforms::FAMILIES[..], &SCALAR, &PAIRWISE, &reductions::FAMILIES, &others].concat();
    each(&rows, |row| {
        let family = families.iter().copied().find(|&family| names(row[0], family)).unwrap();
        let key = (family as i32, row[1].parse().unwrap());
        let (info, name) = listed.iter().find(|(info, _)| (info.family, info.op_num) == key).unwrap();
        let dtypes = DTYPES.into_iter().filter(|&dtype| takes(family, dtype));
        assert_eq!((*name, info.dtypes), (row[2], dtypes.map(|dtype| 1 << dtype as u32).sum()));
        assert!(row[3].split(" or ").any(|count| count == info.extra_params.to_string()));
    });
    assert_eq!(listed.len(), rows.len());
}

#[test]
fn bad_indices_are_refused() {
    let info = Array::blank(I64, &[8]);
    for index in [-1, listed().len() as i32] {
        refused(ndx!(ndx_opInfo(index, info.data().cast())), BAD_PARAMS, &[&index.to_string()], &[&info]);
    }
    refused(ndx!(ndx_opInfo(0, null_mut())), BAD_INPUT, &["info"], &[]);
}
