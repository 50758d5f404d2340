/**
 * Addresses, loads and stores. No address is `inbounds`: the cell that a pointer leads to need not exist, only those
 * that are accessed.
 */
import { stemOf } from "../../ir/name-hint.js";
import type { Element, Expression, Local } from "../../ir/expression.js";
import { INDEX, scalarOf } from "../../ir/types.js";
import { emitConversion } from "./conversion.js";
import { emitExpression } from "./expression.js";
import { typeOf } from "./machine.js";
import type { Setting } from "./setting.js";
import { typed, type Value } from "./value.js";

export function emitRead(place: Element | Local, setting: Setting): Value {
  const { builder, machine, scope } = setting;
  const type = typeOf(place.type, machine);
  if (place.kind === "local") {
    const { value, isAddress } = scope.find("local", place.name);
    return isAddress ? builder.load(place.name, type, value) : value;
  }
  const address = emitAddress(place, setting);
  return builder.compute(place.array, type, `load ${type}, ${typed(address)}${attachmentsOf(place, setting)}`);
}

export function emitWrite(place: Element | Local, value: Value, setting: Setting): void {
  const { builder, scope } = setting;
  if (place.kind === "local") return builder.store(value, scope.find("local", place.name).value);
  const address = emitAddress(place, setting);
  builder.perform(`store ${typed(value)}, ${typed(address)}${attachmentsOf(place, setting)}`);
}

/** What follows the address in a load or a store. A vector is aligned like its cells. */
function attachmentsOf({ array, type }: Element, setting: Setting): string {
  return `, align ${type.bits / 8}${setting.aliasing(array, "cells")}${groupOf(array, setting)}`;
}

function groupOf(pointer: string, { accessGroup, scope }: Setting): string {
  const isIndependent = accessGroup !== undefined && scope.find("pointer", pointer).reusedBy !== accessGroup;
  return isIndependent ? `, !llvm.access.group ${accessGroup}` : "";
}

export function emitAddress({ array, type, subscripts }: Element, setting: Setting): Value {
  const { builder, machine, scope } = setting;
  let base = scope.find("pointer", array).value;
  for (const row of subscripts.slice(0, -1)) {
    const entry = moved(base, "ptr", row, setting);
    const attachments = setting.aliasing(array, "table") + groupOf(array, setting);
    base = builder.compute(`${stemOf(array)}_row`, "ptr", `load ptr, ${typed(entry)}${attachments}`);
  }
  return moved(base, typeOf(scalarOf(type), machine), subscripts.at(-1)!, setting);
}

/** Arithmetic on counters, parameters and strides alone, which gives a distance within one object. */
function isDistance(value: Expression): boolean {
  if (value.type.name !== INDEX.name) return false;
  if (value.kind !== "binary") return value.kind === "index";
  return ["+", "-", "*"].includes(value.operator) && isDistance(value.left) && isDistance(value.right);
}

/** Each term of a sum is a step of its own, so that LLVM sees which cells lie in one row. */
function moved(base: Value, cell: string, distance: Expression, setting: Setting): Value {
  const step = (from: Value, by: Value): Value =>
    by.text === "0"
      ? from
      : setting.builder.compute("at", "ptr", `getelementptr ${cell}, ${typed(from)}, ${typed(by)}`);
  if (!isDistance(distance))
    return step(base, emitConversion(emitExpression(distance, setting), distance.type, INDEX, setting));
  if (distance.kind !== "binary" || distance.operator !== "+") return step(base, emitDistance(distance, setting));
  return step(moved(base, cell, distance.left, setting), emitDistance(distance.right, setting));
}

function emitDistance(value: Expression, setting: Setting): Value {
  if (value.kind !== "binary") return emitExpression(value, setting);
  const operation = value.operator === "*" ? "mul" : value.operator === "+" ? "add" : "sub";
  const [left, right] = [emitDistance(value.left, setting), emitDistance(value.right, setting)];
  return setting.builder.binary(`${operation} nsw`, left, right);
}
