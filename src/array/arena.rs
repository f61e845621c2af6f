//! Working memory of one call or one graph.

use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;

use super::Address;
use crate::error::{Result, error};

const STACK_WORDS: usize = 512;
const CHUNK_WORDS: usize = 2048;

/// A fallible bump allocator. Plans and derived shapes borrow from it, which keeps them small and `Copy`.
/// A call's arena starts on the stack, so small calls never touch the heap.
#[derive(Default)]
pub struct Arena {
    next: Cell<*mut u64>,
    free_words: Cell<usize>,
    chunks: RefCell<Vec<Vec<u64>>>,
}

impl Arena {
    #[inline(always)]
    pub fn scoped<R>(run: impl FnOnce(&Arena) -> R) -> R {
        let mut stack = MaybeUninit::<[u64; STACK_WORDS]>::uninit();
        let next = Cell::new(stack.as_mut_ptr().cast());
        run(&Arena { next, free_words: Cell::new(STACK_WORDS), chunks: RefCell::default() })
    }

    /// Uninitialised memory, aligned for any element.
    #[inline]
    pub fn bytes(&self, count: usize) -> Result<Address> {
        let words = count.div_ceil(8);
        if words >= self.free_words.get() {
            return self.spill(words);
        }
        self.free_words.set(self.free_words.get() - words);
        Ok(Address::of(self.next.replace(self.next.get().wrapping_add(words))))
    }

    /// As [`Arena::bytes`], from the start of a cache line.
    pub fn lines(&self, count: usize) -> Result<Address> {
        let start = self.bytes(count.saturating_add(64))?;
        Ok(start + start.value().wrapping_neg() % 64)
    }

    #[cold]
    fn spill(&self, words: usize) -> Result<Address> {
        let (mut chunks, mut chunk) = (self.chunks.borrow_mut(), Vec::new());
        let capacity = words.max(CHUNK_WORDS);
        chunks.try_reserve(1)?;
        chunk.try_reserve_exact(capacity).map_err(|_| {
            error!(NDX_STATUS_KERNEL_FAILURE, "cannot allocate {} bytes of working memory", 8 * words as u128)
        })?;
        let start: *mut u64 = chunk.as_mut_ptr();
        chunks.push(chunk);
        if capacity - words > self.free_words.get() {
            self.next.set(start.wrapping_add(words));
            self.free_words.set(capacity - words);
        }
        Ok(Address::of(start))
    }

    /// An empty list with room for `capacity` items, which are never dropped.
    #[inline]
    pub fn list<T>(&self, capacity: usize) -> Result<List<'_, T>> {
        const { assert!(align_of::<T>() <= 8 && !std::mem::needs_drop::<T>()) };
        let start = self.bytes(capacity.saturating_mul(size_of::<T>()))?;
        // SAFETY: the memory is aligned, large enough, handed out once, and lives as long as the arena.
        Ok(List { slots: unsafe { std::slice::from_raw_parts_mut(start.cast(), capacity) }, len: 0 })
    }

    #[inline]
    pub fn slice<T>(&self, len: usize, mut item: impl FnMut(usize) -> T) -> Result<&mut [T]> {
        let mut list = self.list(len)?;
        (0..len).for_each(|index| list.push(item(index)));
        Ok(list.into_slice())
    }

    pub fn copy<T: Copy>(&self, items: &[T]) -> Result<&mut [T]> {
        self.slice(items.len(), |index| items[index])
    }

    /// A slice that one thread can write without slowing those that use its neighbours' cache lines.
    pub fn unshared_slice<T>(&self, len: usize, item: impl FnMut(usize) -> T) -> Result<&mut [T]> {
        self.bytes(64)?;
        let slice = self.slice(len, item);
        self.bytes(64)?;
        slice
    }

    #[inline]
    pub fn try_slice<T>(&self, len: usize, mut item: impl FnMut(usize) -> Result<T>) -> Result<&mut [T]> {
        let mut list = self.list(len)?;
        for index in 0..len {
            list.push(item(index)?);
        }
        Ok(list.into_slice())
    }

    #[inline]
    pub fn keep<T>(&self, item: T) -> Result<&mut T> {
        let mut list = self.list(1)?;
        list.push(item);
        Ok(&mut list.into_slice()[0])
    }
}

/// A list of fixed capacity in an arena.
pub struct List<'a, T> {
    slots: &'a mut [MaybeUninit<T>],
    len: usize,
}

impl<'a, T> List<'a, T> {
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.slots[self.len].write(item);
        self.len += 1;
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn into_slice(self) -> &'a mut [T] {
        // SAFETY: `push` initialised the first `len` slots.
        unsafe { std::slice::from_raw_parts_mut(self.slots.as_mut_ptr().cast(), self.len) }
    }
}
