package foreign

import (
	"archive/zip"
	"regexp"
	"strings"
)

// archive knows a zip archive by its members.
func archive(path string, head []byte) *Format {
	if !starts(head, "PK\x03\x04") {
		return nil
	}
	z, err := zip.OpenReader(path)
	if err != nil {
		return nil
	}
	defer func() { _ = z.Close() }()
	// PyTorch puts every member in one folder, of any name.
	members := map[string]*zip.File{}
	for _, f := range z.File {
		if _, inner, nested := strings.Cut(f.Name, "/"); nested {
			members["*/"+inner] = f
		} else {
			members[f.Name] = f
		}
	}
	has := func(name string) bool { return members[name] != nil }
	switch {
	case has("data") && has("policy.pth"):
		return baselines(path, readHead(members["data"].Open()))
	case has("config.json") && has("model.weights.h5"):
		return kerasModel.of(path)
	case has("*/archive_format") || has("serialized_exported_program.json"):
		return torchProgram.of(path)
	case has("*/constants.pkl"):
		return torchScript.of(path)
	case has("*/data.pkl"):
		return torchSaved(path, readHead(members["*/data.pkl"].Open()))
	}
	return nil
}

// baselines finds the algorithm by its policy's module. PPO also loads A2C's policies, and TD3 loads DDPG's.
func baselines(path string, data []byte) *Format {
	policy := regexp.MustCompile(`(?s)"policy_class".*?"__module__": "(.*?)"`).FindSubmatch(data)
	for module, algorithm := range map[string]string{"common": "PPO", "dqn": "DQN", "sac": "SAC", "td3": "TD3"} {
		if policy != nil && string(policy[1]) == "stable_baselines3."+module+".policies" {
			agent := baselinesAgent
			agent.program = strings.Replace(agent.program, "ALGORITHM", algorithm, 1)
			return agent.of(path)
		}
	}
	return &Format{Is: baselinesAgent.is, Advice: "Load it with its own algorithm, and export the policy as that page shows."}
}
