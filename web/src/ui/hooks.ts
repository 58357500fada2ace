import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { navigate, useSearch } from "wouter/use-browser-location";

/** The value once it has stopped changing. Values that read the same as JSON count as unchanged. */
export function useSettled<Value>(value: Value, delayMs = 300): Value {
  const [settled, setSettled] = useState(value);
  const isSettled = JSON.stringify(value) === JSON.stringify(settled);
  useEffect(() => {
    if (isSettled) return;
    const timer = setTimeout(() => setSettled(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, isSettled, delayMs]);
  return settled;
}

/** View state that lives in the address. An absent name reads as empty text, and empty text removes it. */
export function useAddress() {
  const search = new URLSearchParams(useSearch()); // The router's own hook would decode it twice.
  const change = (changes: Record<string, string>) => {
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value === "") next.delete(name);
      else next.set(name, value);
    }
    navigate(location.pathname + (next.size > 0 ? `?${next}` : ""), { replace: true });
  };
  return [(name: string) => search.get(name) ?? "", change] as const;
}

/** Does one piece of work at a time. A second press can come before the page has been drawn as busy. */
export function useAction() {
  const isTaken = useRef(false);
  const { mutate, isPending, error } = useMutation({
    mutationFn: (work: () => Promise<unknown>) => work(),
    onSettled: () => (isTaken.current = false),
  });
  const start = (work: () => Promise<unknown>) => {
    if (isTaken.current) return;
    isTaken.current = true;
    mutate(work);
  };
  return { start, isPending, error };
}
