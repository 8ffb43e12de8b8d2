package onnx

// treeOperators are the ensembles of decision trees.
var treeOperators = map[string]operator{}
