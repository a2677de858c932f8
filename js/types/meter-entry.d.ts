export * as hiTraceMeter from './meter';
export * from './meter';
