// Enough of the lexical rules of common languages to colour an excerpt that starts anywhere.
import { h } from "../widgets/dom";

interface Language {
  files: RegExp;
  lineComment: string;
  /** What may span lines: [opening, closing, CSS class]. */
  blocks: [string, string, string][];
  /** Whether 'quotes' make a string of any length. Elsewhere they also mark lifetimes and primes. */
  quotedStrings?: boolean;
  keywords: string;
}

const C_COMMENT: [string, string, string] = ["/*", "*/", "comment"];
const CONTROL = "if else for while do switch case default break continue return true false";

const LANGUAGES: Language[] = [
  {
    files: /\.go$/,
    lineComment: "//",
    blocks: [C_COMMENT, ["`", "`", "string"]],
    keywords: `${CONTROL} chan const defer fallthrough func go goto import interface map nil package
      range select struct type var`,
  },
  {
    files: /\.rs$/,
    lineComment: "//",
    blocks: [C_COMMENT],
    keywords: `if else for while break continue return true false as async await const crate dyn enum
      extern fn impl in let loop match mod move mut pub ref self Self static struct trait type unsafe
      use where`,
  },
  {
    files: /\.([cm]?[jt]sx?|php)$/,
    lineComment: "//",
    blocks: [C_COMMENT, ["`", "`", "string"]],
    quotedStrings: true,
    keywords: `${CONTROL} as async await catch class const export extends finally foreach function
      import in instanceof let new null of private public static this throw try typeof var yield`,
  },
  {
    files: /\.(py|rb|jl|[rR]|pl|sh)$/,
    lineComment: "#",
    blocks: [['"""', '"""', "string"]],
    quotedStrings: true,
    keywords: `${CONTROL} and as async await begin class def elif elsif end except False finally from
      function import in is lambda module nil None not or pass raise self True try with yield`,
  },
  {
    files: /\.l?hs$/,
    lineComment: "--",
    blocks: [["{-", "-}", "comment"]],
    keywords: `case class data deriving do else if import in instance let module newtype of then
      type where`,
  },
];

/** C, C++, Java and whatever else. */
const C_FAMILY: Language = {
  files: /./,
  lineComment: "//",
  blocks: [C_COMMENT],
  keywords: `${CONTROL} auto bool catch char class const constexpr delete double enum extends extern
    final float goto import inline int long namespace new noexcept null nullptr operator private
    protected public short signed sizeof static struct template this throw try typedef typename union
    unsigned using virtual void volatile`,
};

const STRING_OR_CHARACTER = /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\[^']{1,9}|\\')'/y;
const ANY_STRING = /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?/y;
const NUMBER = /\d[\w.]*/y;
const WORD_OR_SPACE = /[\p{L}_$][\p{L}\d_$]*|\s+|./suy;
/** Minified code is not worth an element for each token. */
const LONGEST_COLOURED = 500;

/** Colours consecutive lines of one file. */
export class Highlighter {
  private readonly language: Language;
  private readonly keywords: Set<string>;
  private openBlock?: [string, string, string];

  constructor(file: string) {
    this.language = LANGUAGES.find(({ files }) => files.test(file)) ?? C_FAMILY;
    this.keywords = new Set(this.language.keywords.split(/\s+/));
  }

  line(text: string): HTMLElement {
    const code = h("code");
    if (text.length > LONGEST_COLOURED) code.append(text);
    else {
      for (let at = 0; at < text.length;) {
        const [token, kind] = this.token(text, at);
        code.append(kind ? h("span", `syntax-${kind}`, token) : token);
        at += token.length;
      }
    }
    return code;
  }

  private token(text: string, at: number): [string, string] {
    const { lineComment, blocks, quotedStrings } = this.language;
    const block = this.openBlock ?? blocks.find(([opening]) => text.startsWith(opening, at));
    if (block) {
      const [opening, closing, kind] = block;
      const end = text.indexOf(closing, this.openBlock ? at : at + opening.length);
      this.openBlock = end < 0 ? block : undefined;
      return [text.slice(at, end < 0 ? undefined : end + closing.length), kind];
    }
    if (text.startsWith(lineComment, at)) return [text.slice(at), "comment"];
    const matched = (pattern: RegExp) => {
      pattern.lastIndex = at;
      return pattern.exec(text)?.[0];
    };
    const string = matched(quotedStrings ? ANY_STRING : STRING_OR_CHARACTER);
    if (string) return [string, "string"];
    const number = matched(NUMBER);
    if (number) return [number, "number"];
    const word = matched(WORD_OR_SPACE) ?? text.slice(at);
    return [word, this.keywords.has(word) ? "keyword" : ""];
  }
}
