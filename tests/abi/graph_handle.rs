//! A graph that destroys itself, with closures for callbacks.

use crate::fusion::Step;
use crate::support::*;
use ndexec::{NdxGraph, NdxStep};
use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::rc::Rc;

type Callback = Box<dyn Fn() -> i32>;

pub struct Graph {
    pub raw: *mut NdxGraph,
    callbacks: Vec<Rc<Callback>>,
    log: Rc<RefCell<Vec<i64>>>,
}

unsafe extern "C" fn run_callback(_: *mut NdxGraph, user: *mut c_void) -> i32 {
    // SAFETY: `user` is a callback that its graph keeps alive.
    unsafe { (*user.cast::<Callback>())() }
}

impl Graph {
    pub fn new() -> Graph {
        let mut raw = null_mut();
        ndx!(ndx_graphCreate(&mut raw)).unwrap();
        Graph { raw, callbacks: vec![], log: Rc::default() }
    }

    pub fn add(&self, steps: &[Step], x: &Array, z: &Array, axes: &[i32]) -> Outcome<i64> {
        let (raw, mut node): (Vec<NdxStep>, _) = (steps.iter().map(Step::raw).collect(), -1);
        ndx!(ndx_graphAdd(self.raw, raw.as_ptr(), raw.len() as i32, A(x), A(z), DIMS(axes), &mut node)).map(|()| node)
    }

    /// A node that logs its number and calls `run`.
    pub fn callback(&mut self, run: impl Fn() -> i32 + 'static) -> i64 {
        let (log, node) = (self.log.clone(), Rc::new(std::cell::Cell::new(-1)));
        let own = node.clone();
        let callback: Rc<Callback> = Rc::new(Box::new(move || {
            log.borrow_mut().push(own.get());
            run()
        }));
        let user = Rc::as_ptr(&callback).cast_mut().cast();
        ndx!(ndx_graphAddCallback(self.raw, Some(run_callback), user, node.as_ptr())).unwrap();
        self.callbacks.push(callback);
        node.get()
    }

    /// Nodes that only log their numbers.
    pub fn probes<const N: usize>(&mut self) -> [i64; N] {
        std::array::from_fn(|_| self.callback(|| 0))
    }

    pub fn link(&self, edges: &[(i64, i64)]) {
        edges.iter().for_each(|&(from, to)| ndx!(ndx_graphLink(self.raw, from, to)).unwrap());
    }

    pub fn rank(&self, node: i64) -> i64 {
        let mut rank = -1;
        ndx!(ndx_graphRank(self.raw, node, &mut rank)).unwrap();
        rank
    }

    /// Schedules `nodes`, commits, and gives the callbacks that ran, in order.
    pub fn commit(&self, nodes: &[i64]) -> Outcome<Vec<i64>> {
        self.log.take();
        nodes.iter().try_for_each(|&node| ndx!(ndx_graphSchedule(self.raw, node)))?;
        ndx!(ndx_graphCommit(self.raw)).map(|()| self.log.take())
    }

    pub fn commit_all(&self) -> Outcome<Vec<i64>> {
        ndx!(ndx_graphScheduleAll(self.raw))?;
        self.commit(&[])
    }

    pub fn dot(&self) -> String {
        let mut text = null();
        ndx!(ndx_graphDot(self.raw, &mut text)).unwrap();
        // SAFETY: the text is a C string that lasts until the graph's next call.
        unsafe { CStr::from_ptr(text) }.to_str().unwrap().to_owned()
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the graph is ours, and nothing uses it after this.
        unsafe { ndexec::ndx_graphDestroy(self.raw) };
    }
}
