import { codeToTokens, isSupportedLanguage } from "@pierre/highlights";
import { Fragment } from "react";
import { codeTheme } from "./codeTheme";

export default function Highlighted({ code, language }: { code: string; language: string }) {
  const lang = language.toLowerCase();
  if (!isSupportedLanguage(lang)) return code;
  return codeToTokens(code, { lang, theme: codeTheme }).tokens.map((line, number) => (
    <Fragment key={number}>
      {number > 0 && "\n"}
      {line.map(({ content, color }, index) => (
        <span key={index} style={{ color }}>
          {content}
        </span>
      ))}
    </Fragment>
  ));
}
