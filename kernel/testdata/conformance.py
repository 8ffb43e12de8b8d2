"""Jupyter's own tests of a kernel. Those of messages that we do not offer (history, pager, clearing) skip."""

import unittest

import jupyter_kernel_test


class Kernel(jupyter_kernel_test.KernelTests):
    kernel_name = "uintlab"
    language_name = "go"
    file_extension = ".go"
    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "careful")'
    completion_samples = ({"text": "strings.NewRepl", "matches": {"NewReplacer"}},)
    complete_code_samples = ("1", "x := 3", "func f() {}")
    incomplete_code_samples = ("for i := range 3 {", "s := `open")
    invalid_code_samples = ("x := := 3",)
    code_generate_error = 'errors.New("no")'
    code_execute_result = ({"code": "6 * 7", "result": "42"},)
    code_display_data = ({"code": 'gonbui.DisplayHTML("<b>hello</b>")', "mime": "text/html"},)
    code_inspect_sample = "strings.ToUpper"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        # The tests wait 15 s for a reply, which a busy computer may need to compile the library.
        cls.kc.execute_interactive(cls.code_hello_world, timeout=120)


if __name__ == "__main__":
    unittest.main(verbosity=2)
