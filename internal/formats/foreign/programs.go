package foreign

import "github.com/uintlab/uintlab/internal/support/words"

// A conversion is a Python program that takes the file and the ONNX file as its arguments, so that no path is ever a part of its source.
type conversion struct{ is, advice, program string }

func (c conversion) of(path string) *Format {
	command := "python -c '" + c.program + "' " + words.ShellPath(path) + " " + destination(path)
	return &Format{c.is, c.advice, []string{command}}
}

const (
	convertIt = "Convert it to ONNX with:"
	// Unpickling runs whatever code the file names.
	ifTrusted      = "If you trust the file, whose loading can run code, "
	convertTrusted = ifTrusted + "convert it to ONNX with:"
	withShape      = ifTrusted + "put the input's shape for (1, INPUTS) in:"
	withNetwork    = "put your own code for your_code.network(), and the input's shape for (1, INPUTS), in:"
	weightsOnly    = "It holds weights, but not the network. "
)

const (
	torchExport = `torch.onnx.export(model.eval(), (torch.zeros(1, INPUTS),), sys.argv[2]`
	// Keras's direct export turns the constants of a Normalization layer into inputs.
	kerasExport = `with tempfile.TemporaryDirectory() as folder:
    model.export(folder)
    subprocess.check_call([sys.executable, "-m", "tf2onnx.convert", "--saved-model", folder, "--output", sys.argv[2]])
`
	boosterImports = `from onnxmltools.convert.common.data_types import FloatTensorType
`
	xgboostExport = `booster = booster[: int(booster.attr("best_iteration") or booster.num_boosted_rounds() - 1) + 1]
booster.feature_names = None
inputs = [("input", FloatTensorType([None, booster.num_features()]))]
onnx.save(onnxmltools.convert_xgboost(booster, initial_types=inputs), sys.argv[2])
`
	lightGBMExport = `inputs = [("input", FloatTensorType([None, booster.num_feature()]))]
onnx.save(onnxmltools.convert_lightgbm(booster, initial_types=inputs), sys.argv[2])
`
)

var (
	torchProgram = conversion{"a PyTorch exported program", convertTrusted, `import sys, torch
torch.onnx.export(torch.export.load(sys.argv[1]), f=sys.argv[2])
`}
	torchScript = conversion{"a TorchScript module", "With a PyTorch that still has torch.jit.load, put the input's shape for (1, INPUTS) in:", `import sys, torch
model = torch.jit.load(sys.argv[1], map_location="cpu")
` + torchExport + ", dynamo=False)\n"}
	torchModule = conversion{"a pickled PyTorch module", withShape, `import sys, torch
model = torch.load(sys.argv[1], map_location="cpu", weights_only=False)
` + torchExport + ")\n"}
	torchWeights = conversion{"a PyTorch checkpoint", weightsOnly + ifTrusted + withNetwork, `import sys, torch, your_code
model = your_code.network()
model.load_state_dict(torch.load(sys.argv[1], map_location="cpu", weights_only=False))
` + torchExport + ")\n"}
	safetensors = conversion{"a safetensors file", weightsOnly + "To convert it, " + withNetwork, `import sys, torch, safetensors.torch, your_code
model = your_code.network()
safetensors.torch.load_model(model, sys.argv[1])
` + torchExport + ")\n"}

	kerasModel = conversion{"a Keras model", convertIt, `import subprocess, sys, tempfile, keras
model = keras.saving.load_model(sys.argv[1], compile=False)
` + kerasExport}
	kerasWeights = conversion{"a Keras checkpoint", weightsOnly + "To convert it, put your own code for your_code.network() in:", `import subprocess, sys, tempfile, your_code
model = your_code.network()
model.load_weights(sys.argv[1])
` + kerasExport}

	scikitLearnPickle = conversion{"a pickled scikit-learn model", convertTrusted, `import sys, joblib, numpy, onnx, skl2onnx
model = joblib.load(sys.argv[1])
onnx.save(skl2onnx.to_onnx(model, numpy.zeros((1, model.n_features_in_), numpy.float32)), sys.argv[2])
`}
	xgboostFile = conversion{"an XGBoost model", convertIt, "import sys, onnx, onnxmltools, xgboost\n" + boosterImports + `booster = xgboost.Booster(model_file=bytearray(open(sys.argv[1], "rb").read()))
` + xgboostExport}
	xgboostPickle = conversion{"a pickled XGBoost model", convertTrusted, "import sys, joblib, onnx, onnxmltools\n" + boosterImports + `model = joblib.load(sys.argv[1])
booster = model.get_booster() if hasattr(model, "get_booster") else model
` + xgboostExport}
	lightGBMText = conversion{"a LightGBM model", convertIt, "import sys, lightgbm, onnx, onnxmltools\n" + boosterImports + `booster = lightgbm.Booster(model_file=sys.argv[1])
` + lightGBMExport}
	lightGBMPickle = conversion{"a pickled LightGBM model", convertTrusted, "import sys, joblib, onnx, onnxmltools\n" + boosterImports + `model = joblib.load(sys.argv[1])
inputs = [("input", FloatTensorType([None, getattr(model, "booster_", model).num_feature()]))]
onnx.save(onnxmltools.convert_lightgbm(model, initial_types=inputs), sys.argv[2])
`}
	catBoostFile = conversion{"a CatBoost model", convertIt, `import sys, catboost
catboost.CatBoost().load_model(sys.argv[1]).save_model(sys.argv[2], format="onnx")
`}

	// The action is the one that predict returns, which rescales or clips a continuous one.
	baselinesAgent = conversion{"a Stable-Baselines3 agent", ifTrusted + "export its deterministic policy with:", `import sys, torch, stable_baselines3
policy = stable_baselines3.ALGORITHM.load(sys.argv[1], device="cpu").policy
def act(observation):
    action, space = policy._predict(observation, deterministic=True), policy.action_space
    if not hasattr(space, "low"):
        return action
    low, high = torch.tensor(space.low), torch.tensor(space.high)
    return low + (action + 1) / 2 * (high - low) if policy.squash_output else action.clamp(low, high)
policy.forward = act
example = policy.obs_to_tensor(policy.observation_space.sample())[0]
torch.onnx.export(policy.eval(), (example,), sys.argv[2], output_names=["action"], dynamo=False)
`}
)
