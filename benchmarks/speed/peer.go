package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const fasterPeer, pyTorch = "the faster peer", "PyTorch"

// peerRows groups the comparisons that share their timings.
var peerRows = [][]comparison{
	{{"custom", fasterPeer, 1.5}},
	{{"biodeg", fasterPeer, 2}},
	{{"vowel", fasterPeer, 3}},
	{{"iris", fasterPeer, 2}},
	{{"leukemia", fasterPeer, 1}, {"leukemia", pyTorch, 20}},
}

// comparePeers times each workload in PyTorch, then here, and then in JAX.
func (s *steps) comparePeers(t *table) error {
	for _, rows := range peerRows {
		if !slices.ContainsFunc(rows, func(c comparison) bool { return c.wantedBy(t) }) {
			continue
		}
		p, err := newProblem(rows[0].workload)
		if err != nil {
			return err
		}
		torch, err := s.peer("benchmarks/pytorch/step_time.py", p)
		if err != nil {
			return err
		}
		ours, err := s.run(nil, s.ours, "-json", p.Workload)
		if err != nil {
			return err
		}
		jax, err := s.peer("benchmarks/jax/step_time.py", p)
		if err != nil {
			return err
		}
		peers, contenders := slices.Concat(torch, jax), []timing{}
		for _, c := range rows {
			prefix := strings.TrimPrefix(c.against, fasterPeer)
			if err := c.addTo(t, ours, peers, prefix); err != nil {
				return err
			}
			contenders = append(contenders, nearFastest(peers, prefix)...)
		}
		if _, known := s.slow[p.Workload]; !known {
			s.slow[p.Workload] = slices.DeleteFunc(formsOf(peers), func(form string) bool {
				return slices.Contains(formsOf(contenders), form)
			})
		}
	}
	return nil
}

// peer runs a script, and checks that each of its forms trains the model that we do.
func (s *steps) peer(script string, p *problem) ([]timing, error) {
	input, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	all, err := s.run(input, append([]string{s.python, "-B", script}, s.slow[p.Workload]...)...)
	if err != nil {
		return nil, fmt.Errorf("%w; name a Python with JAX, Optax and PyTorch by -python", err)
	}
	for _, t := range all {
		if err := p.check(t); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// nearFastest returns the timings with a prefix that take at most twice as long as the fastest of them.
func nearFastest(all []timing, prefix string) []timing {
	return slices.DeleteFunc(slices.Clone(all), func(t timing) bool {
		best, err := fastest(all, t.Precision, prefix)
		return err != nil || !strings.HasPrefix(t.Form, prefix) || t.Seconds > 2*best.Seconds
	})
}

// formsOf names timings as the scripts' arguments do.
func formsOf(all []timing) (forms []string) {
	for _, t := range all {
		forms = append(forms, string(t.Precision)+"/"+t.Form)
	}
	return forms
}
