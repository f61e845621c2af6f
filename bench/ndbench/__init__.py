"""The benchmark of ndexec.

`groups` declares the rows, and each row builds a `Task` in shared memory. Every module of
`contenders` runs tasks in a process of its own, which is stopped while another is timed.
"""
