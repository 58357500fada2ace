import { memo } from "react";
import ReactMarkdown, { type Components, defaultUrlTransform } from "react-markdown";
import remarkGfm from "remark-gfm";

const plugins = [remarkGfm];
const embeddedImage = /^data:image\/(png|jpeg|gif|webp);/;

// An image that the text does not itself hold is a link, so that opening a notebook loads nothing.
const components: Components = {
  a: ({ href, children }) => (
    <a href={href || undefined} target={href?.startsWith("#") ? undefined : "_blank"} rel="noreferrer">
      {children}
    </a>
  ),
  img: ({ src = "", alt }) =>
    embeddedImage.test(src) ? (
      <img src={src} alt={alt} />
    ) : (
      <a href={src || undefined} target="_blank" rel="noreferrer">
        {alt || src}
      </a>
    ),
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

function safeAddress(url: string, attribute: string): string {
  return attribute === "src" && embeddedImage.test(url) ? url : defaultUrlTransform(url);
}

/** HTML in the text is shown as text. */
export default memo(function Markdown({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={plugins} components={components} urlTransform={safeAddress}>
      {text}
    </ReactMarkdown>
  );
});
