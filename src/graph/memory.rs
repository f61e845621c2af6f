//! Works out a new node's edges from the memory that it and earlier nodes read and write.

use std::collections::HashMap;
use std::ops::Range;

use super::Id;
use super::ranks::{Cause, Edge};
use super::spans::Spans;
use crate::array::{Address, View};
use crate::error::{Result, try_push};

/// A view's address, element size, extents and strides.
type Key = (usize, usize, &'static [usize], &'static [isize]);
type Kept = &'static View<'static>;

/// One distinct view. Graphs use the same few again and again, so overlap is worked out once for each.
struct Region {
    view: Kept,
    /// The regions that it overlaps, itself included.
    neighbours: Vec<usize>,
    last_writer: Option<Id>,
    /// In ascending order.
    readers: Vec<Id>,
    /// Whether some node reads what was there before the commit.
    carries_over: bool,
    is_scratch: bool,
}

#[derive(Default)]
pub struct Memory {
    regions: Vec<Region>,
    numbers: HashMap<Key, usize>,
    spans: Spans,
    readers: Vec<Id>,
    pub has_scratch: bool,
}

/// What a node that is about to be added touches.
#[derive(Default)]
pub struct Access {
    /// One edge from each node that must come first.
    pub sources: Vec<Edge>,
    /// Regions, and whether the node reads what was there before the commit.
    reads: Vec<(usize, bool)>,
    writes: Vec<usize>,
}

impl Memory {
    fn overlapping(&self, view: &View) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        if view.len > 0 {
            self.spans
                .near(view)
                .filter(|&other| self.regions[other].view.overlaps(view))
                .try_for_each(|other| try_push(&mut found, other))?;
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    fn region(&mut self, view: Kept) -> Result<usize> {
        let key = key(view);
        if let Some(&number) = self.numbers.get(&key) {
            return Ok(number);
        }
        let (number, mut neighbours) = (self.regions.len(), self.overlapping(view)?);
        neighbours.iter().try_for_each(|&other| self.regions[other].neighbours.try_reserve(1))?;
        neighbours.try_reserve_exact(1)?;
        self.regions.try_reserve(1)?;
        self.numbers.try_reserve(1)?;
        self.spans.insert(view, number)?;
        neighbours.iter().for_each(|&other| self.regions[other].neighbours.push(number));
        neighbours.push(number);
        self.regions.push(Region {
            view,
            neighbours,
            last_writer: None,
            readers: Vec::new(),
            carries_over: false,
            is_scratch: false,
        });
        self.numbers.insert(key, number);
        Ok(number)
    }

    fn around(&self, region: usize) -> impl Iterator<Item = &Region> {
        self.regions[region].neighbours.iter().map(|&other| &self.regions[other])
    }

    pub fn prepare(&mut self, reads: impl Iterator<Item = Kept>, writes: impl Iterator<Item = Kept>) -> Result<Access> {
        let mut access = Access::default();
        for view in reads.filter(|view| view.len > 0) {
            let region = self.region(view)?;
            self.regions[region].readers.try_reserve(1)?;
            let carries_over = self.find_writers(region, &mut access.sources)?;
            try_push(&mut access.reads, (region, carries_over))?;
        }
        for view in writes.filter(|view| view.len > 0) {
            let region = self.region(view)?;
            // Whatever came before this region's last write is already ordered before that.
            let since = self.regions[region].last_writer.unwrap_or(0);
            for other in self.around(region) {
                let readers = other.readers.iter().rev().copied().take_while(|&node| node >= since);
                for node in readers.chain(other.last_writer.filter(|&node| node >= since)) {
                    try_push(&mut access.sources, Edge { node, cause: Cause::Order })?;
                }
            }
            try_push(&mut access.writes, region)?;
        }
        // A data edge sorts first, and does the ordering too.
        access.sources.sort_unstable_by_key(|edge| (edge.node, edge.cause));
        access.sources.dedup_by_key(|edge| edge.node);
        Ok(access)
    }

    /// Adds a data edge from each node whose results can still be in the region, and tells whether older contents can.
    fn find_writers(&self, region: usize, sources: &mut Vec<Edge>) -> Result<bool> {
        let (view, mut writers) = (self.regions[region].view, Vec::new());
        self.around(region).try_for_each(|other| {
            other.last_writer.map_or(Ok(()), |node| try_push(&mut writers, (node, other.view)))
        })?;
        writers.sort_unstable_by_key(|&(node, _)| std::cmp::Reverse(node));
        let mut unwritten = Gaps::of(view.span())?;
        for (node, written) in writers {
            if unwritten.meets(written.span()) {
                try_push(sources, Edge { node, cause: Cause::Data })?;
            }
            if written.covers(view) {
                return Ok(false);
            }
            if written.is_gapless() {
                unwritten.fill(written.span())?;
            }
        }
        Ok(unwritten.meets(view.span()))
    }

    pub fn record(&mut self, node: Id, access: Access) {
        for (region, carries_over) in access.reads {
            let region = &mut self.regions[region];
            region.carries_over |= carries_over;
            if region.readers.last() != Some(&node) {
                region.readers.push(node);
            }
        }
        access.writes.into_iter().for_each(|region| self.regions[region].last_writer = Some(node));
    }

    /// The nodes that read any of an array, in the order they were added. The list is reused, so that marking and
    /// committing again and again allocates nothing.
    pub fn readers_of(&mut self, view: &View) -> Result<&[Id]> {
        self.readers.clear();
        for region in
            (view.len > 0).then(|| self.spans.near(view)).into_iter().flatten().map(|region| &self.regions[region])
        {
            if region.view.overlaps(view) {
                self.readers.try_reserve(region.readers.len())?;
                self.readers.extend(&region.readers);
            }
        }
        self.readers.sort_unstable();
        Ok(&self.readers)
    }

    pub fn declare_scratch(&mut self, view: Kept) -> Result {
        if view.len > 0 {
            let region = self.region(view)?;
            (self.regions[region].is_scratch, self.has_scratch) = (true, true);
        }
        Ok(())
    }

    /// The regions that overlap a view that some node uses.
    fn around_view(&self, view: Kept) -> impl Iterator<Item = &Region> {
        self.numbers.get(&key(view)).into_iter().flat_map(|&region| self.around(region))
    }

    /// Whether a node's output is scratch that nobody reads after the commit, the next commit included.
    pub fn is_disposable(&self, view: Kept) -> bool {
        self.around_view(view).any(|other| other.is_scratch && other.view.covers(view))
            && !self.around_view(view).any(|other| other.carries_over)
    }

    /// Whether a later node writes some of a node's output, but not all.
    pub fn is_partly_overwritten(&self, output: Kept, node: Id) -> bool {
        self.around_view(output).any(|region| region.last_writer > Some(node) && !region.view.covers(output))
    }

    /// Whether this node or a later one writes any of an input.
    pub fn is_written_from(&self, input: Kept, node: Id) -> bool {
        self.around_view(input).any(|region| region.last_writer.is_some_and(|writer| writer >= node))
    }
}

fn key(view: Kept) -> Key {
    (view.data.value(), view.dtype.size(), view.extents, view.strides)
}

/// Disjoint ranges of addresses, in order.
struct Gaps(Vec<Range<Address>>);

impl Gaps {
    fn of(span: Range<Address>) -> Result<Self> {
        let mut gaps = Vec::new();
        try_push(&mut gaps, span).map(|()| Self(gaps))
    }

    /// The indices of those that meet a span.
    fn within(&self, span: &Range<Address>) -> Range<usize> {
        self.0.partition_point(|gap| gap.end <= span.start)..self.0.partition_point(|gap| gap.start < span.end)
    }

    fn meets(&self, span: Range<Address>) -> bool {
        !self.within(&span).is_empty()
    }

    fn fill(&mut self, span: Range<Address>) -> Result {
        let met = self.within(&span);
        if !met.is_empty() {
            let rest = [self.0[met.start].start..span.start, span.end..self.0[met.end - 1].end];
            self.0.try_reserve(1)?;
            self.0.drain(met.clone());
            rest.into_iter().rev().filter(|gap| !gap.is_empty()).for_each(|gap| self.0.insert(met.start, gap));
        }
        Ok(())
    }
}
