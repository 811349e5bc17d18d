//! The proof of a result's tests.

catalogue! {
    proof_pending() {
        en: "Its tests are being tried without the change.",
        zh: "正在不带改动的情况下试运行它的测试。",
    }
    proof_not_needed() {
        en: "It changes no code, so it needs no proof.",
        zh: "它没有改动代码，因此不需要证明。",
    }
    proof_no_tests() {
        en: "It changes code and adds no test.",
        zh: "它改动了代码，但没有添加测试。",
    }
    proof_proven() {
        en: "Proven: its tests fail without the change.",
        zh: "已证明：没有这项改动，它的测试就会失败。",
    }
    proof_passes_without() {
        en: "Not proven: its tests pass without the change too.",
        zh: "未证明：没有这项改动，它的测试也能通过。",
    }
    proof_unseen(files) {
        en: "Not proven: it changes tests inside source files, which cannot be run apart from the code: {files}.",
        zh: "未证明：它改动了源文件内部的测试，这些测试无法脱离代码单独运行：{files}。",
    }
    proof_inconclusive() {
        en: "Not proven: the runs without the change gave no answer.",
        zh: "未证明：不带改动的运行没有给出结论。",
    }
    proof_base_fails() {
        en: "The base fails the check by itself.",
        zh: "基准本身就通不过检查。",
    }
    old_tests_fail(files) {
        en: "It changes what the old tests expect: {files}.",
        zh: "它改变了原有测试的预期：{files}。",
    }
    old_tests_not_run(files) {
        en: "It changes old tests that could not be run on its code: {files}.",
        zh: "它改动了原有测试，而这些测试无法在它的代码上运行：{files}。",
    }
    old_tests_inline() {
        en: "Lines were changed, removed or turned off in tests that lie inside source files.",
        zh: "源文件内部的测试中有行被修改、删除或停用。",
    }
    proof_required(finding) {
        en: "The project requires proof. {finding}",
        zh: "该项目要求提供证明。{finding}",
    }
    proof_advice(finding) {
        en: "This project requires a test that proves each change of code. {finding} Add a test, in a test file of \
             its own, that fails without your change and passes with it. Then commit, and report \"done\" again. If \
             no test can show this change, report \"done\" and say why.",
        zh: "该项目要求每项代码改动都有测试来证明。{finding}请在独立的测试文件中添加一个测试：没有你的改动时失败，有改动时通过。然后提交，并再次汇报 \"done\"。如果没有任何测试能体现这项改动，请汇报 \"done\" 并说明原因。",
    }
    section_proof() {
        en: "What the tests prove",
        zh: "测试证明了什么",
    }
    reviewer_proof() {
        en: "The engine has run the check on parts of the change, and no worker can alter what it found. If the work \
             changes what the old tests expect, approve it only if the request calls for that.",
        zh: "引擎已在改动的各个部分上运行过检查，任何 worker 都无法更改其结论。如果工作改变了原有测试的预期，只有在请求要求这样做时才能批准。",
    }
}
