//! A graph as Graphviz text.

use super::{Cause, Graph, Id, Work};
use crate::error::Result;

impl Graph {
    /// Edges that only order nodes are dotted, links are bold, and each fused group is a box.
    pub fn dot(&mut self) -> Result<String> {
        self.settle_ranks()?;
        if !self.is_committing {
            self.form_groups()?;
        }
        let mut text = String::new();
        let mut line = |line: std::fmt::Arguments| {
            let line = format!("{line}\n");
            text.try_reserve(line.len() + 1).map(|()| text.push_str(&line))
        };
        line(format_args!("digraph ndexec {{"))?;
        for (id, node) in (0..).zip(&self.nodes) {
            let label = match node.work {
                Work::Chain(_, ops) => ops.iter().map(|entry| entry.name()).collect::<Vec<_>>().join(", "),
                Work::Ragged(call) => call.operator.name.into(),
                Work::Callback(_) => "callback".into(),
            };
            line(format_args!("  n{id} [label=\"{id}: {label}\\nrank {}\"];", self.edges.rank(id)))?;
            for edge in self.edges.outgoing(id) {
                let style = match edge.cause {
                    Cause::Data => "",
                    Cause::Order => " [style=dotted]",
                    Cause::Link => " [style=bold]",
                };
                line(format_args!("  n{id} -> n{}{style};", edge.node))?;
            }
            let is_continued =
                self.edges.incoming(id).iter().any(|edge| self.nodes[edge.node as usize].fused_into == Some(id));
            if node.fused_into.is_some() && !is_continued {
                let members = std::iter::successors(Some(id), |&id: &Id| self.nodes[id as usize].fused_into);
                let members: String = members.map(|member| format!(" n{member};")).collect();
                line(format_args!("  subgraph cluster_{id} {{ label=\"fused\";{members} }}"))?;
            }
        }
        line(format_args!("}}"))?;
        Ok(text)
    }
}
