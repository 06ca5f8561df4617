"""Results in and out of files: `import`, `export`, `template` and `demo`."""
