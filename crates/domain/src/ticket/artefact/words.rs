//! The vocabulary that tells an artefact from a word that only looks like one. Each list is split at white space.

/// A name without a directory is a file only with one of these, so that `example.com` and `user.name` are not.
pub const EXTENSIONS: &str = "7z astro avi bash bat bib bin bmp c cc cfg cjs clj cmake conf cpp cs csproj css csv cxx \
    dart db diff doc docx drawio epub erl ex exs flac gif go gradle graphql gz h hpp hs htm html ico ics ini ipynb \
    jar java jl jpeg jpg js json jsonl jsx kt less lock log lua md mdx mjs mkv mov mp3 mp4 ndjson odp ods odt parquet \
    patch pdf php pl png ppt pptx proto ps1 psd py rar rb rs rst rtf sass scala scss sh sql sqlite srt svelte svg \
    swift tar tex tf tgz tif tiff toml ts tsv tsx txt vue wasm wav webm webp xls xlsx xml yaml yml zig zip zsh";

/// Documents are often named in Chinese and Latin letters at once, as in `合同final.docx`.
pub const DOCUMENT_EXTENSIONS: &str = "doc docx pdf ppt pptx xls xlsx";

/// Every project has files with these stems, so without a directory they name nothing in particular.
pub const COMMON_STEMS: &str = "__init__ __main__ agents app build cargo changelog claude cmakelists compose composer \
    config conftest contributing docker-compose gemfile index lib license main manifest mod package package-lock \
    pnpm-lock pom pyproject readme requirements settings setup style styles tsconfig util utils yarn";

pub const PRODUCTS: &str = "alpine.js angular.js backbone.js chart.js d3.js ember.js express.js llama.cpp moment.js \
    nest.js next.js node.js nuxt.js p5.js pdf.js react.js solid.js three.js vue.js whisper.cpp";

/// These come before a hyphen and a number in the names of standards and products, not of tracker items.
pub const STANDARDS: &str = "AES AGPL ANSI BASE BSD CC COVID CP CRC ECMA ES FIPS GB GBK GLM GMT GPL GPT HTTP IEC IEEE \
    IPV ISO LATIN LGPL MD MPEG MPL PEP PKCS RFC RS RSA SHA SOC SSL TLS TOP UCS USB UTC UTF WIN";

/// Chinese has no spaces, so these are taken off the front of a name to find where it begins.
pub const CHINESE_LEAD_INS: &str = "麻烦 帮忙 帮我 给我 替我 我想 我要 需要 然后 接着 顺便 另外 还有 现在 继续 重新 \
    修改 更新 编辑 创建 新建 生成 打开 检查 查看 看看 读取 翻译 删除 整理 完善 润色 总结 优化 修复 导出 撰写 编写 \
    写入 保存 校对 关于 一下 一份 一个 这份 这个 那份 那个 文件 文档 请 你 把 将 给 在 对 为 再 也 先 写 改 做 看 到";

pub fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
