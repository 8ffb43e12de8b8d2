package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/uintlab/uintlab/internal/support/files"
)

const marabouVersion = "2.0.0"

// marabou runs Marabou on the list. Where it cannot be installed, the paper's times stand in.
func (s *session) marabou(ctx context.Context, entries []entry, list []instance) (runs []run, err error) {
	program, err := installPeer(ctx, "marabou-"+marabouVersion, "maraboupy=="+marabouVersion, "Marabou", "--version")
	if err != nil {
		fmt.Fprintf(os.Stderr, "Marabou cannot be installed, so the paper's times stand in: %v\n", err)
	}
	for i, in := range list {
		r := run{instance: in, part: s.part, tool: "Marabou " + marabouVersion, threads: 1}
		if program == "" {
			r.tool, r.verdict, r.wall = "Marabou in the paper†", entries[i]["marabou_verdict"], entries[i].number("marabou_seconds")
		} else if err := s.runMarabou(ctx, program, &r); err != nil {
			return nil, err
		}
		if r.verdict != "" {
			runs = append(runs, r)
		}
	}
	s.runs = append(s.runs, runs...)
	return runs, nil
}

// installPeer returns a program in a Python environment of its own, which is made once. The arguments try the program.
func installPeer(ctx context.Context, folder, requirement, name string, trial ...string) (string, error) {
	cache, err := files.CacheDir()
	if err != nil {
		return "", err
	}
	env := filepath.Join(cache, folder)
	program := filepath.Join(env, "bin", name)
	if execute(ctx, program, trial...) == nil {
		return program, nil
	}
	for _, step := range [][]string{
		{"python3", "-m", "venv", env},
		{filepath.Join(env, "bin", "python"), "-m", "pip", "install", "--only-binary=:all:", requirement},
		append([]string{program}, trial...),
	} {
		if err := execute(ctx, step[0], step[1:]...); err != nil {
			return "", err
		}
	}
	return program, nil
}

func (s *session) runMarabou(ctx context.Context, program string, r *run) error {
	model, spec := filepath.Join(s.scratch, "peer.onnx"), filepath.Join(s.scratch, "peer.vnnlib")
	if err := unpack(r.model, model, files.Model); err != nil {
		return err
	}
	if err := unpack(r.spec, spec, files.Spec); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, s.peerLimit)
	defer cancel()
	stdout, _ := r.timed(exec.CommandContext(limited, program, model, spec, "--verbosity", "0")) // its output tells
	r.verdict = verdictIn(limited, stdout)
	return ctx.Err()
}

// unpack is for Marabou, which reads no gzip.
func unpack(from, to string, kind files.Kind) error {
	data, err := files.Read(from, kind)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}
